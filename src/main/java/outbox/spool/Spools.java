package outbox.spool;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;
import outbox.config.StoreConfig;
import outbox.source.Look;
import outbox.source.Source;
import outbox.source.SourceContext;

/** The spools of all kinds. */
public final class Spools implements Source {
    private final SourceContext context;
    private final Consumer<Duration> waiter;
    private final Map<String, KindSpool> byKind = new HashMap<>();

    public Spools(SourceContext context) {
        this(context, Spools::sleep);
    }

    /** @param waiter lets so much time pass on the context's clock */
    public Spools(SourceContext context, Consumer<Duration> waiter) {
        this.context = context;
        this.waiter = waiter;
    }

    @Override
    public boolean isUsedBy(StoreConfig config) {
        return !context.kindsWith(SpoolSetting.class, config).isEmpty();
    }

    @Override
    public Look look(StoreConfig config) {
        SortedMap<String, SpoolSetting> settings = context.kindsWith(SpoolSetting.class, config);
        byKind.entrySet().removeIf(old -> !old.getValue().setting().equals(settings.get(old.getKey())));
        settings.forEach((kind, setting) -> byKind.computeIfAbsent(kind, any -> new KindSpool(kind, setting, context))
                .scan());
        awaitGlance();
        Look all = Look.NOTHING;
        for (String kind : settings.keySet()) {
            all = all.and(requireNonNull(byKind.get(kind)).take(config));
        }
        return all;
    }

    /** Files that need only their {@link Settling#GLANCE} are waited for, since a run may not look again. */
    private void awaitGlance() {
        long until = Long.MIN_VALUE;
        for (KindSpool spool : byKind.values()) {
            until = Math.max(until, spool.glanceEndsAt());
        }
        long now = context.clock().uptime().toMillis();
        if (until > now) {
            waiter.accept(Duration.ofMillis(Math.min(until - now, Settling.GLANCE) + 1));
        }
    }

    private static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
