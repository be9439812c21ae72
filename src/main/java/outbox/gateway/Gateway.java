package outbox.gateway;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.time.Instant;
import org.apache.hc.core5.http.HttpException;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.socket.ClientRequest;
import outbox.intake.socket.Listener;
import outbox.intake.socket.Problem;
import outbox.intake.socket.Reception;
import outbox.source.SourceContext;
import outbox.store.files.BodyCollector;

/** One kind's port. It refuses what may not come in, and tells reads from writes. */
final class Gateway {
    private final String kind;
    private final Address address;
    private final Listener listener;
    private final Waiters waiters;
    private final Probes probes;
    private final Reception reception;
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
        reception = new Reception(context.intake());
        writes = new Writes(context, runBegan, waiters, probes, reception);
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
        EnqueueOptions options = visit.options(visit.content());
        GatewaySetting setting = requireNonNull(GatewaySetting.of(visit.settings()));
        long maxSize = visit.config().maxSize();
        try (BodyCollector collector = BodyCollector.forBody(reception.folder(), maxSize)) {
            if (ReadRule.isReadMethod(request.method(), setting)) {
                reads.passThrough(visit, options, request.receiveBody(collector, maxSize));
                return;
            }
            Body body = reception.receive(request, kind, visit.config(), collector);
            if (ReadRule.isReadByPost(request, body)) {
                reads.passThrough(visit, options, body);
            } else {
                writes.keepAndTry(visit, options, body);
            }
        }
    }
}
