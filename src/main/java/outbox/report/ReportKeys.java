package outbox.report;

import java.util.List;
import outbox.config.toml.FeatureKeys;

/** The key {@code report}. */
public final class ReportKeys {
    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of());

    private ReportKeys() {}
}
