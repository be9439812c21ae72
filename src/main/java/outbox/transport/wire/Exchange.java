package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Locale;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.ClientProtocolException;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import outbox.model.Outcome;
import outbox.request.Url;
import outbox.util.Durations;
import outbox.util.Failure;

/** One call in progress: how far it has got, and by when it must get further. */
final class Exchange {
    enum Phase {
        CONNECTING,
        SENDING,
        WAITING
    }

    private static final String ATTRIBUTE = "outbox.exchange";

    /** Lets the library's own connect timeout come first, because that one goes on to the host's next address. */
    private static final Duration CONNECT_MARGIN = Duration.ofMillis(500);

    final Call call;
    final @Nullable Url proxy;
    final HttpUriRequestBase request;

    private volatile Phase phase = Phase.CONNECTING;
    private volatile long deadline;
    private volatile boolean aborted;

    Exchange(Call call, @Nullable Url proxy, HttpUriRequestBase request) {
        this.call = call;
        this.proxy = proxy;
        this.request = request;
        advance(Phase.CONNECTING);
    }

    static Exchange in(HttpContext context) {
        return (Exchange) context.getAttribute(ATTRIBUTE);
    }

    HttpClientContext context() {
        HttpClientContext context = HttpClientContext.create();
        context.setAttribute(ATTRIBUTE, this);
        return context;
    }

    Phase phase() {
        return phase;
    }

    /** Marks progress, which starts the timeout afresh. */
    void advance(Phase next) {
        phase = next;
        deadline = System.nanoTime()
                + call.timeout().toNanos()
                + (next == Phase.CONNECTING ? CONNECT_MARGIN.toNanos() : 0);
    }

    /** Closing the socket is the only way to end a blocked write. */
    void cancelIfLate() {
        if (System.nanoTime() - deadline >= 0) {
            request.cancel();
        }
    }

    void abort() {
        aborted = true;
        request.cancel();
    }

    /** What an exception means, which depends on whether any of the request had left. */
    Outcome failed(IOException e) {
        String timeout = Durations.format(call.timeout());
        String via = proxy == null ? "" : "via the proxy " + proxy.authority() + ": ";
        boolean late = request.isCancelled() || e instanceof InterruptedIOException;
        String stopped = "the runner stopped before the server answered";
        if (phase == Phase.CONNECTING && proxy == null && !late && e instanceof ClientProtocolException) {
            // The library objects to this one request, which must not hold up its destination for ever.
            return Outcome.of(Outcome.Type.REJECTED, "it cannot be sent: " + Failure.cause(e));
        }
        if (phase == Phase.CONNECTING || refusesOurCertificate(e)) {
            return Outcome.unreachable(
                    aborted ? stopped : via + (late ? "timed out connecting after " + timeout : words(e)));
        }
        if (late) {
            return Outcome.timedOut(
                    aborted
                            ? stopped
                            : phase == Phase.SENDING
                                    ? "timed out: the upload stalled for " + timeout
                                    : "timed out: no reply within " + timeout);
        }
        return Outcome.broken("no reply: " + words(e));
    }

    /** In TLS 1.3 the server's verdict on our certificate arrives after we have begun to send. */
    private static boolean refusesOurCertificate(IOException e) {
        return e instanceof SSLException
                && String.valueOf(e.getMessage())
                        .matches(".*Received fatal alert:"
                                + " (\\w*certificate\\w*|unknown_ca|handshake_failure|decrypt_error)");
    }

    private String words(IOException e) {
        if (e instanceof UnknownHostException) {
            return "cannot resolve " + requireNonNullElse(proxy, call.url()).host();
        }
        if (e instanceof NoHttpResponseException) {
            return "the server closed the connection";
        }
        if (e instanceof ClientProtocolException) {
            return "what came back is not HTTP";
        }
        String words = Failure.cause(e).replaceFirst("^Connect to .* failed: |^\\(\\w+\\) ", "");
        return e instanceof SSLException ? "TLS: " + words : words.toLowerCase(Locale.ROOT);
    }
}
