package outbox.config.toml;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.config.KindConfig;
import outbox.config.KindConfig.Recipients;
import outbox.config.KindConfig.Topic;
import outbox.util.Labels;
import outbox.util.Suggestions;

/** The key {@code notify}, which names the kinds that get notices. */
public final class NotifyKeys {
    private static final Key<Recipients> NOTIFY = Key.of("notify", Syntax.of(NotifyKeys::read));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(NOTIFY), List.of());

    private NotifyKeys() {}

    private static Recipients read(TomlTable kind, String key) {
        TomlTable notify = kind.table(key).allowOnly("parked", "delivered", "stalled");
        Map<Topic, String> kinds = new HashMap<>();
        for (String topic : notify.keys()) {
            kinds.put(Labels.parse(Topic.values(), topic), notify.text(topic));
        }
        return new Recipients(kinds);
    }

    /** Notices for a kind that goes nowhere would pile up unseen. */
    static void checkRecipients(TomlTable kind, Map<String, KindConfig> kinds) {
        TomlTable notify = kind.table(NOTIFY.name());
        for (String topic : notify.keys()) {
            KindConfig target = kinds.get(notify.text(topic));
            if (target == null || !target.endpoint().hasAddress()) {
                throw notify.wrong(
                        topic,
                        "must name a kind that has a url or an exec"
                                + (target == null ? Suggestions.hint(notify.text(topic), kinds.keySet()) : ""));
            }
        }
    }
}
