package outbox.spool;

import outbox.config.StoreConfig;
import outbox.source.Look;
import outbox.source.Source;
import outbox.source.SourceContext;

public final class Spools implements Source {
    public Spools(SourceContext context) {}

    @Override
    public boolean isUsedBy(StoreConfig config) {
        return false;
    }

    @Override
    public Look look(StoreConfig config) {
        return Look.NOTHING;
    }
}
