package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ClientProtocolException;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.EndpointDetails;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.model.Cause;
import outbox.model.Outcome;
import outbox.request.Options;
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
    private static final String STOPPED = "the runner stopped before the server answered";

    /** Lets the library's own connect timeout come first, because that one goes on to the host's next address. */
    private static final Duration CONNECT_MARGIN = Duration.ofMillis(500);

    /** Between the two ends there may be this much that has left our sight, such as in a modem or a relay. */
    private static final long MOST_UNSEEN = 128 << 10;

    /** Each further timeout lets this much of that arrive, which with the usual timeout is 8 kbit/s. */
    private static final long BYTES_PER_TIMEOUT = 30_000;

    private static final long SMALLEST_BLOCK = 256;
    private static final long LOOK_NANOS = 1_000_000_000;

    final Call call;
    final @Nullable Url proxy;
    final HttpUriRequestBase request;
    final Meter meter;
    private final List<Pace> paces = new ArrayList<>(2);

    private volatile Phase phase = Phase.CONNECTING;
    private volatile long deadline;
    private volatile boolean aborted;
    private volatile @Nullable SendQueue queue;
    private volatile List<InetSocketAddress> addresses = List.of();
    private final long began = System.nanoTime();
    private volatile long sendingSince;
    private final AtomicLong sent = new AtomicLong();

    // Only the watchdog sets these.
    private long lookedAt = System.nanoTime();
    private volatile long queued = -1;
    private boolean drained;

    Exchange(Call call, @Nullable Url proxy, HttpUriRequestBase request, Meter meter) {
        this.meter = meter;
        long rate = call.options().number(Options.Name.BYTES_PER_SECOND);
        if (rate > 0) {
            paces.add(new Pace(rate));
        }
        if (meter.pace != null) {
            paces.add(meter.pace);
        }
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
        String login = call.options().login();
        if (login != null) {
            String[] parts = (login.contains(":") ? login : login + ":").split(":", 2);
            context.setCredentialsProvider(
                    (scope, unused) -> new UsernamePasswordCredentials(parts[0], parts[1].toCharArray()));
            context.setRequestConfig(RequestConfig.copy(Clients.REQUESTS)
                    .setAuthenticationEnabled(true)
                    .setProxyPreferredAuthSchemes(List.of())
                    .setTargetPreferredAuthSchemes(
                            call.options().has(Options.Name.DIGEST) ? List.of("Digest") : List.of("Digest", "Basic"))
                    .build());
        }
        return context;
    }

    Phase phase() {
        return phase;
    }

    /** Marks progress, which starts the timeout afresh. */
    void advance(Phase next) {
        phase = next;
        deadline = System.nanoTime()
                + (next == Phase.CONNECTING ? call.connectTimeout().plus(CONNECT_MARGIN) : call.timeout()).toNanos();
    }

    void beginSending(EndpointDetails ends) {
        if (ends.getLocalAddress() instanceof InetSocketAddress local
                && ends.getRemoteAddress() instanceof InetSocketAddress remote) {
            queue = new SendQueue(local.getPort(), remote.getPort());
            addresses = List.of(local, remote);
        }
        sendingSince = System.nanoTime();
        advance(Phase.SENDING);
    }

    void sent(int bytes) {
        sent.addAndGet(bytes);
        pace(bytes);
        advance(Phase.SENDING);
    }

    /** The most to write at once: under a limit, so little that no connection falls silent for long. */
    int blockBytes(int usual) {
        long block = usual;
        for (Pace pace : paces) {
            block = Math.min(block, Math.max(SMALLEST_BLOCK, pace.bytesPerSecond / 8));
        }
        return (int) block;
    }

    boolean isPaced() {
        return !paces.isEmpty();
    }

    /** Waits for as long as {@code bytes} take at the rates of the operation and its kind, which is no stall. */
    void pace(int bytes) {
        for (Pace pace : paces) {
            for (long until = pace.take(bytes); !request.isCancelled() && until - System.nanoTime() > 0; ) {
                advance(phase);
                LockSupport.parkNanos(Math.min(20_000_000, until - System.nanoTime()));
            }
        }
    }

    /** For {@link RawReply#facts}, once the head has come. Times are in microseconds. */
    String facts() {
        StringBuilder facts = new StringBuilder("url_effective=" + call.url().text() + " method=" + call.method()
                + " size_upload=" + sent.get() + " time_connect=" + Math.max(0, sendingSince - began) / 1000
                + " time_starttransfer=" + (System.nanoTime() - began) / 1000);
        for (int i = 0; i < addresses.size(); i++) {
            String end = i == 0 ? " local" : " remote";
            facts.append(end + "_ip=" + addresses.get(i).getAddress().getHostAddress() + end + "_port="
                    + addresses.get(i).getPort());
        }
        return facts.toString();
    }

    /** How much of the request's body has left. */
    long bodyBytes() {
        return sent.get();
    }

    /** Whether there was progress within half the timeout, so that the watchdog is not about to end the call. */
    boolean isMoving() {
        return !request.isCancelled()
                && deadline - System.nanoTime() > call.timeout().toNanos() / 2;
    }

    /** Whether the kernel still holds bytes that the peer has not acknowledged. */
    boolean hasQueuedBytes() {
        SendQueue known = queue;
        return known != null && known.bytes() > 0;
    }

    /** Closing the socket is the only way to end a blocked write. */
    void cancelIfLate() {
        long timeout = call.timeout().toNanos();
        followQueue(timeout);
        double unseen = phase == Phase.WAITING ? (double) Math.min(sent.get(), MOST_UNSEEN) / BYTES_PER_TIMEOUT : 0;
        long now = System.nanoTime();
        if (now - deadline >= 0 && (unseen == 0 || now - sendingSince >= timeout * (1 + unseen))) {
            request.cancel();
        }
    }

    /** Bytes that leave the kernel's buffer are progress too. */
    private void followQueue(long timeout) {
        SendQueue known = queue;

        if (known != null && !drained && System.nanoTime() - lookedAt >= Math.min(LOOK_NANOS, timeout / 4)) {
            // Before the look, since a queue that is empty may yet be filled by the rest of the body.
            boolean allWritten = phase == Phase.WAITING;
            long bytes = known.bytes();
            drained = allWritten && bytes == 0;

            lookedAt = System.nanoTime();
            if (bytes < queued) {
                deadline = lookedAt + timeout;
            }
            queued = bytes;
        }
    }

    void abort() {
        aborted = true;
        request.cancel();
    }

    /** What an exception means, which depends on whether any of the request had left. */
    Outcome failed(IOException e) {
        boolean late = request.isCancelled() || e instanceof InterruptedIOException;
        if (phase == Phase.CONNECTING && proxy == null && !late && e instanceof ClientProtocolException) {
            // The library objects to this one request, which must not hold up its destination for ever.
            return Outcome.of(Outcome.Type.REJECTED, "it cannot be sent: " + Failure.cause(e));
        }
        if (phase == Phase.CONNECTING || refusesOurCertificate(e)) {
            return Outcome.unreachable(whyNotConnected(e, late)).because(cause(e, late));
        }
        if (late) {
            return Outcome.timedOut(whyLate()).because(cause(e, late));
        }
        return Outcome.broken("no reply: " + words(e)).because(cause(e, late));
    }

    private Cause cause(IOException e, boolean late) {
        if (aborted) {
            return Cause.STOPPED;
        }
        if (late) {
            return Cause.TIMEOUT;
        }
        if (e instanceof UnknownHostException) {
            return proxy == null ? Cause.DNS : Cause.PROXY_DNS;
        }
        if (e instanceof SSLPeerUnverifiedException || e.getCause() instanceof CertificateException) {
            return Cause.CERTIFICATE;
        }
        if (e instanceof NoHttpResponseException) {
            return Cause.EMPTY_REPLY;
        }
        if (e instanceof ClientProtocolException) {
            return Cause.NOT_HTTP;
        }
        // Java gives an errno or a TLS alert only in words, and one class of exception stands for several.
        String reported = words(e).toLowerCase(Locale.ROOT);
        if (reported.contains("timed out")) {
            return Cause.TIMEOUT;
        }
        if (e instanceof SSLException) {
            return reported.contains("certificate") ? Cause.CERTIFICATE : Cause.TLS;
        }
        boolean noWayThere =
                reported.contains("refused") || reported.contains("unreachable") || reported.contains("no route");
        return noWayThere ? Cause.CONNECT : Cause.OTHER;
    }

    private String whyNotConnected(IOException e, boolean late) {
        if (aborted) {
            return STOPPED;
        }
        String via = proxy == null ? "" : "via the proxy " + proxy.authority() + ": ";
        if (late) {
            return via + "timed out connecting after " + Durations.format(call.connectTimeout());
        }
        return via + words(e);
    }

    private String whyLate() {
        if (aborted) {
            return STOPPED;
        }
        String timeout = Durations.format(call.timeout());
        if (phase == Phase.SENDING || queued > 0) {
            return "timed out: the upload stalled for " + timeout;
        }
        return "timed out: no reply within " + timeout;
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
