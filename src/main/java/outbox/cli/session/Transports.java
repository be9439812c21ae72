package outbox.cli.session;

import org.jspecify.annotations.Nullable;
import outbox.model.Outcome;
import outbox.transport.ExecTransport;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.Subprocesses;
import outbox.transport.Transport;
import outbox.transport.TransportContext;
import outbox.transport.http.HttpTransport;
import outbox.transport.upload.Uploads;

/** Sends each request by the transport that its kind names. */
public final class Transports implements Transport {
    private final Subprocesses subprocesses;
    private final TransportContext context;
    private @Nullable HttpTransport http;
    private boolean aborted;

    public Transports(TransportContext context) {
        this.context = context;
        subprocesses = new Subprocesses(context);
    }

    @Override
    public Outcome send(Request request) {
        try {
            return request.endpoint().exec().isEmpty() || Uploads.takes(request)
                    ? http().send(request)
                    : new ExecTransport(subprocesses).send(request);
        } catch (NotSent e) {
            return e.outcome();
        }
    }

    @Override
    public synchronized void abort() {
        aborted = true;
        subprocesses.killAll();
        if (http != null) {
            http.abort();
        }
    }

    /** Made on first use, so that a run with nothing due never loads the HTTP client. */
    private synchronized HttpTransport http() {
        if (http == null) {
            http = new HttpTransport(context, subprocesses);
            if (aborted) {
                // The abort came first, and must hold for this request all the same.
                http.abort();
            }
        }
        return http;
    }
}
