package outbox.config;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the keys of features say. Each key is read into a record of its own type, and is looked up by that type. */
public record FeatureSettings(Map<Class<?>, Record> byType) {
    public static final FeatureSettings NONE = new FeatureSettings(Map.of());

    /** Null if the config does not have the key. */
    public <T extends Record> @Nullable T get(Class<T> type) {
        return type.cast(byType.get(type));
    }

    public FeatureSettings with(Record setting) {
        Map<Class<?>, Record> all = new HashMap<>(byType);
        all.put(setting.getClass(), setting);
        return new FeatureSettings(Map.copyOf(all));
    }
}
