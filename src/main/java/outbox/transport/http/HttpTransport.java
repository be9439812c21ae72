package outbox.transport.http;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import outbox.model.Outcome;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.Subprocesses;
import outbox.transport.TransportContext;
import outbox.transport.wire.Meter;
import outbox.transport.wire.Pace;
import outbox.transport.wire.Wire;

/** Makes attempts over HTTP, and holds what they share: connections, secrets, paces and servers' clocks. */
public final class HttpTransport {
    private final TransportContext context;
    private final Credentials credentials;
    private final Wire wire;
    private final Addresses addresses;
    private final Map<String, Pace> paces = new ConcurrentHashMap<>();

    /** By origin, how far its clock is ahead of ours, where a signature was refused for that. */
    private final Map<String, Duration> skews = new ConcurrentHashMap<>();

    public HttpTransport(TransportContext context, Subprocesses subprocesses) {
        this.context = context;
        credentials = new Credentials(context, subprocesses);
        wire = new Wire(context.environment(), context.clock());
        addresses = new Addresses(credentials, context.clock());
    }

    public Outcome send(Request request) {
        long rate = request.endpoint().bytesPerSecond();
        Meter meter = new Meter(
                rate == 0
                        ? null
                        : paces.computeIfAbsent(rate + " " + request.lane().kind(), any -> new Pace(rate)));
        Outcome outcome;
        try {
            outcome = addresses.send(
                    request, at -> new HttpAttempt(at, credentials, call -> wire.call(call, meter), skews, context));
        } catch (NotSent e) {
            outcome = e.outcome();
        }
        return outcome.costing(meter.bytes());
    }

    public void abort() {
        wire.abort();
    }
}
