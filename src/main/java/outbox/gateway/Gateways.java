package outbox.gateway;

import outbox.config.StoreConfig;
import outbox.source.Look;
import outbox.source.Source;
import outbox.source.SourceContext;

public final class Gateways implements Source {
    public Gateways(SourceContext context) {}

    @Override
    public boolean isUsedBy(StoreConfig config) {
        return false;
    }

    @Override
    public Look look(StoreConfig config) {
        return Look.NOTHING;
    }
}
