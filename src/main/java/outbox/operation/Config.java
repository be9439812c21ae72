package outbox.operation;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** The settings of a whole store. */
public record Config(long maxSize, Settings defaults, Map<String, Settings> kinds) {
    public static final Config DEFAULT = new Config(1L << 30, Settings.DEFAULT, Map.of());

    public Settings of(String kind) {
        return kinds.getOrDefault(kind, defaults);
    }

    /** With every kind's patience changed, as the flags of {@code run} do. */
    public Config with(UnaryOperator<Patience> change) {
        Map<String, Settings> changed = new HashMap<>();
        kinds.forEach((kind, settings) -> changed.put(kind, settings.with(change.apply(settings.patience()))));
        return new Config(maxSize, defaults.with(change.apply(defaults.patience())), changed);
    }
}
