package outbox.spool;

import java.util.List;
import outbox.config.toml.FeatureKeys;

/** The key {@code spool}. */
public final class SpoolKeys {
    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of());

    private SpoolKeys() {}
}
