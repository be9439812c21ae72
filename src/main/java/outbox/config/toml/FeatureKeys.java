package outbox.config.toml;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import outbox.config.FeatureSettings;
import outbox.config.StoreConfig;

/**
 * Keys that the core does not interpret. Each is read into a record of a type of its own, which the feature finds in
 * {@link FeatureSettings}. A key that is absent leaves nothing there.
 *
 * @param ofKinds the keys under {@code [defaults]} and {@code [kinds.NAME]}
 * @param ofStore the keys at the top of the file
 * @param check sees the whole config, and throws a failure if values do not go together
 */
public record FeatureKeys(
        List<Key<? extends Record>> ofKinds, List<Key<? extends Record>> ofStore, Consumer<StoreConfig> check) {

    public FeatureKeys(List<Key<? extends Record>> ofKinds, List<Key<? extends Record>> ofStore) {
        this(ofKinds, ofStore, config -> {});
    }

    public FeatureKeys plus(FeatureKeys other) {
        return new FeatureKeys(
                joined(ofKinds, other.ofKinds), joined(ofStore, other.ofStore), check.andThen(other.check));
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
