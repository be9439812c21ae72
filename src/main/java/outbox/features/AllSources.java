package outbox.features;

import java.util.List;
import outbox.follow.Follow;
import outbox.gateway.Gateways;
import outbox.source.Source;
import outbox.source.SourceContext;
import outbox.spool.Spools;

/** The one place that names every way in that a config can ask for. */
public final class AllSources {
    private AllSources() {}

    public static List<Source> in(SourceContext context) {
        return List.of(new Follow(context), new Spools(context), new Gateways(context));
    }
}
