package outbox.config.toml;

import java.util.ArrayList;
import java.util.List;
import outbox.config.FeatureSettings;

/**
 * Keys that the core does not interpret. Each is read into a record of a type of its own, which the feature finds in
 * {@link FeatureSettings}. A key that is absent leaves nothing there.
 *
 * @param ofKinds the keys under {@code [defaults]} and {@code [kinds.NAME]}
 * @param ofStore the keys at the top of the file
 */
public record FeatureKeys(List<Key<? extends Record>> ofKinds, List<Key<? extends Record>> ofStore) {
    public FeatureKeys plus(FeatureKeys other) {
        return new FeatureKeys(joined(ofKinds, other.ofKinds), joined(ofStore, other.ofStore));
    }

    static FeatureSettings read(List<Key<? extends Record>> keys, TomlTable table) {
        FeatureSettings settings = FeatureSettings.NONE;
        for (Key<? extends Record> key : keys) {
            if (key.isIn(table)) {
                settings = settings.with(key.get(table));
            }
        }
        return settings;
    }

    private static List<Key<? extends Record>> joined(
            List<Key<? extends Record>> first, List<Key<? extends Record>> second) {
        List<Key<? extends Record>> both = new ArrayList<>(first);
        both.addAll(second);
        return List.copyOf(both);
    }
}
