package outbox.config;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The settings of a whole store. */
public record StoreConfig(long maxSize, KindConfig defaults, Map<String, KindConfig> kinds) {
    public static final StoreConfig DEFAULT = new StoreConfig(1L << 30, KindConfig.DEFAULT, Map.of());

    public KindConfig of(String kind) {
        return kinds.getOrDefault(kind, defaults);
    }

    /** With every kind's patience changed, as the flags of {@code run} do. */
    public StoreConfig with(UnaryOperator<RetryPolicy> change) {
        Map<String, KindConfig> changed = new HashMap<>();
        kinds.forEach((kind, settings) -> changed.put(kind, settings.with(change.apply(settings.retryPolicy()))));
        return new StoreConfig(maxSize, defaults.with(change.apply(defaults.retryPolicy())), changed);
    }
}
