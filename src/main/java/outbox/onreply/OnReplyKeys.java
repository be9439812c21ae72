package outbox.onreply;

import java.util.List;
import outbox.config.toml.FeatureKeys;

/** The key {@code on_reply}. */
public final class OnReplyKeys {
    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of());

    private OnReplyKeys() {}
}
