package outbox.report;

import java.time.Duration;
import java.util.List;
import outbox.config.Device;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.Key;
import outbox.config.toml.KeyTable;
import outbox.config.toml.SecretSyntax;
import outbox.config.toml.Syntax;
import outbox.util.Failure;
import outbox.util.Suggestions;

/** The keys {@code report} and {@code device}. */
public final class ReportKeys {
    private static final KeyTable TABLE = new KeyTable();
    private static final Key<String> KIND = TABLE.add(Key.of("kind", Syntax.TEXT));
    private static final Key<Duration> EVERY =
            TABLE.add(Key.withDefault("every", Syntax.POSITIVE_DURATION, Duration.ofMinutes(15)));

    private static final Key<ReportSetting> REPORT =
            Key.of("report", TABLE.readBy(table -> new ReportSetting(KIND.get(table), EVERY.get(table))));
    private static final Key<Device> DEVICE =
            Key.of("device", SecretSyntax.identifier(Device::checkName).into(Device::new));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of(REPORT, DEVICE), ReportKeys::checkKind);

    private ReportKeys() {}

    /** Reports for a kind that goes nowhere would never be missed. */
    private static void checkKind(StoreConfig config) {
        ReportSetting report = config.features().get(ReportSetting.class);
        if (report == null) {
            return;
        }
        KindConfig kind = config.kinds().get(report.kind());
        if (kind == null || !kind.endpoint().hasAddress()) {
            String hint = kind == null
                    ? Suggestions.hint(report.kind(), config.kinds().keySet())
                    : "";
            throw Failure.config("report.kind: must name a kind that has a url or an exec" + hint);
        }
    }
}
