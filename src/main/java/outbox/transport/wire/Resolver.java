package outbox.transport.wire;

import java.net.IDN;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.Security;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.core5.net.InetAddressUtils;
import outbox.util.Threads;

/** Looks names up on another thread, because nothing can end the system's own wait for a name server that is silent. */
final class Resolver extends SystemDefaultDnsResolver {
    private static final long POLL_MILLIS = 25;

    private final Duration timeout;
    private final BooleanSupplier aborted;

    Resolver(Duration timeout, BooleanSupplier aborted) {
        this.timeout = timeout;
        this.aborted = aborted;
        // A name may move, and a failed look-up says nothing about the next.
        Security.setProperty("networkaddress.cache.ttl", "0");
        Security.setProperty("networkaddress.cache.negative.ttl", "0");
    }

    @Override
    public InetAddress[] resolve(String host) throws UnknownHostException {
        if (isAddress(host)) {
            return super.resolve(host);
        }
        FutureTask<InetAddress[]> lookUp = new FutureTask<>(() -> super.resolve(ascii(host)));
        Thread thread = Threads.start("resolver", lookUp);
        long start = System.nanoTime();
        try {
            while (thread.isAlive() && !aborted.getAsBoolean() && System.nanoTime() - start < timeout.toNanos()) {
                thread.join(POLL_MILLIS);
            }
            return lookUp.get(0, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException | InterruptedException e) {
            throw new UnknownHostException(host);
        }
    }

    static boolean isAddress(String text) {
        return InetAddressUtils.isIPv4(text) || InetAddressUtils.isIPv6(text);
    }

    /** The library turns each name that it is given into Unicode. */
    static String ascii(String host) {
        return isAddress(host) ? host : IDN.toASCII(host, IDN.ALLOW_UNASSIGNED);
    }
}
