package outbox.gateway;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.time.Instant;
import org.apache.hc.core5.http.HttpException;
import outbox.config.StoreConfig;
import outbox.intake.socket.ClientRequest;
import outbox.intake.socket.Listener;
import outbox.intake.socket.Problem;
import outbox.source.SourceContext;

/** One kind's port. It refuses what may not come in, and tells reads from writes. */
final class Gateway {
    private final String kind;
    private final Address address;
    private final Listener listener;
    private final Waiters waiters;
    private final Probes probes;
    private final Reads reads;
    private final Writes writes;
    private volatile StoreConfig config;

    Gateway(
            String kind,
            Address address,
            ServerSocketChannel channel,
            StoreConfig config,
            SourceContext context,
            Instant runBegan) {
        this.kind = kind;
        this.address = address;
        this.config = config;
        listener = new Listener(channel, this::handle, Listener.PATIENCE);
        waiters = new Waiters(kind);
        probes = new Probes(context);
        reads = new Reads(context, address);
        writes = new Writes(context, runBegan, waiters, probes);
    }

    Address address() {
        return address;
    }

    Waiters waiters() {
        return waiters;
    }

    void start() {
        listener.start();
    }

    /** Once a second, with a config in which the kind still has this gateway. */
    void keepUp(StoreConfig current) {
        config = current;
        probes.allowIfDue(current);
    }

    /** Programs that are waiting get their answer first: the queued reply to a write, and 502 to a read. */
    void close() {
        waiters.dismiss();
        reads.abort();
        listener.stop();
    }

    private void handle(ClientRequest request) throws IOException, HttpException {
        Problem objection = Guard.objectionTo(request);
        if (objection != null) {
            request.refuse(objection);
            return;
        }
        Visit visit = Visit.of(request, kind, config, address);
        if (requireNonNull(GatewaySetting.of(visit.settings())).passesThrough(request.method())) {
            reads.passThrough(visit);
        } else {
            writes.keepAndTry(visit);
        }
    }
}
