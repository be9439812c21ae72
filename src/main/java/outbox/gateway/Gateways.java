package outbox.gateway;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.source.Look;
import outbox.source.Source;
import outbox.source.SourceContext;
import outbox.transport.Request;
import outbox.transport.Transport;
import outbox.util.Failure;

/** Keeps a {@link Gateway} open for each kind that asks for one, as the config changes. */
public final class Gateways implements Source {
    private final SourceContext context;
    private final Instant began;

    /** By kind. */
    private final Map<String, Gateway> open = new ConcurrentHashMap<>();

    private boolean closed;

    public Gateways(SourceContext context) {
        this.context = context;
        began = context.clock().now();
    }

    /** Whether the config asks for a resident runner. */
    public static boolean areIn(StoreConfig config) {
        return config.kinds().values().stream().anyMatch(kind -> GatewaySetting.of(kind) != null);
    }

    @Override
    public boolean isUsedBy(StoreConfig config) {
        return !context.kindsWith(GatewaySetting.class, config).isEmpty();
    }

    @Override
    public synchronized Look look(StoreConfig config) {
        Map<String, GatewaySetting> wanted = closed ? Map.of() : context.kindsWith(GatewaySetting.class, config);
        // First, since a port may have passed from one kind to another.
        closeAllBut(wanted);
        List<Event.Fault> faults = new ArrayList<>();
        wanted.forEach((kind, setting) -> {
            String trouble = keepOpen(kind, setting.address(), config);
            if (trouble != null) {
                faults.add(new Event.Fault("the gateway at " + setting.address(), kind, trouble));
            }
        });
        return Look.at(faults);
    }

    @Override
    public Transport attending(Transport transport, Supplier<StoreConfig> config) {
        if (!context.plan().isResident()) {
            return transport;
        }
        return new Transport() {
            @Override
            public Outcome send(Request request) {
                String kind = request.lane().kind();
                GatewaySetting setting = GatewaySetting.of(config.get().of(kind));
                Request marked = setting == null ? request : LoopMark.addTo(request, setting.address());
                Gateway gateway = open.get(kind);
                return gateway == null
                        ? transport.send(marked)
                        : gateway.waiters().send(marked, transport);
            }

            @Override
            public void abort() {
                transport.abort();
            }
        };
    }

    @Override
    public void hear(Event event) {
        for (Gateway gateway : open.values()) {
            gateway.waiters().hear(event);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        closeAllBut(Map.of());
    }

    private void closeAllBut(Map<String, GatewaySetting> wanted) {
        for (Map.Entry<String, Gateway> entry : Map.copyOf(open).entrySet()) {
            GatewaySetting setting = wanted.get(entry.getKey());
            if (setting == null || !setting.address().equals(entry.getValue().address())) {
                entry.getValue().close();
                open.remove(entry.getKey());
            }
        }
    }

    /** Returns why it cannot; null if the gateway is open. */
    private @Nullable String keepOpen(String kind, Address address, StoreConfig config) {
        if (!context.plan().isResident()) {
            return "nothing listens there, since a gateway needs `outbox run --watch`. `outbox service install` keeps"
                    + " such a runner going";
        }
        Gateway known = open.get(kind);
        if (known != null) {
            known.keepUp(config);
            return null;
        }
        try {
            Gateway gateway = new Gateway(kind, address, address.bind(), config, context, began);
            open.put(kind, gateway);
            gateway.start();
            return null;
        } catch (IOException e) {
            return "cannot listen there (" + Failure.cause(e)
                    + "), and will keep trying. Free the port, or choose another";
        }
    }
}
