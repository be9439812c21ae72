package outbox.onreply;

import java.util.List;
import outbox.config.OnReply;
import outbox.config.StoreConfig;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.Key;
import outbox.config.toml.Syntax;
import outbox.util.Failure;

/** The key {@code on_reply}. */
public final class OnReplyKeys {
    private static final Key<OnReply> ON_REPLY = Key.of("on_reply", Syntax.COMMAND.into(OnReply::new));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(ON_REPLY), List.of(), OnReplyKeys::checkNames);

    private OnReplyKeys() {}

    private static void checkNames(StoreConfig config) {
        for (String kind : config.kinds().keySet()) {
            if (OnReply.isKindOfCalls(kind)) {
                throw Failure.config("the kind " + kind + " holds the calls of on_reply, and takes its settings from "
                        + OnReply.ownerOf(kind) + "; remove it, or give it another name");
            }
        }
    }
}
