package outbox.when;

import java.util.List;
import outbox.config.toml.FeatureKeys;

/** The key {@code when}. */
public final class WhenKeys {
    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of());

    private WhenKeys() {}
}
