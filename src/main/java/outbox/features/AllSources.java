package outbox.features;

import java.util.List;
import outbox.follow.Follow;
import outbox.gateway.Gateways;
import outbox.report.DeviceName;
import outbox.report.Reports;
import outbox.source.Source;
import outbox.source.SourceContext;
import outbox.spool.Spools;

/** The one place that names every way in that a config can ask for. */
public final class AllSources {
    private AllSources() {}

    /** The name comes first, for the stamps of the others. Reports come last, to count what the others stored. */
    public static List<Source> in(SourceContext context, DeviceName deviceName, String version) {
        return List.of(
                deviceName,
                new Follow(context),
                new Spools(context),
                new Gateways(context),
                new Reports(context, version));
    }
}
