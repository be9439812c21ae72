package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.net.IDN;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.security.Security;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.core5.net.InetAddressUtils;
import outbox.request.Options;
import outbox.util.Threads;

/** Looks names up on another thread, because nothing can end the system's own wait for a name server that is silent. */
final class Resolver extends SystemDefaultDnsResolver {
    private static final long POLL_MILLIS = 25;
    private static final Pattern CONNECT_TO = Pattern.compile("([^:]*):(\\d*):\\[?(.*?)]?:(\\d{0,5})");

    private final Duration timeout;
    private final Options options;
    private final BooleanSupplier aborted;

    Resolver(Call call, BooleanSupplier aborted) {
        timeout = call.connectTimeout();
        options = call.options();
        this.aborted = aborted;
        // A name may move, and a failed look-up says nothing about the next.
        Security.setProperty("networkaddress.cache.ttl", "0");
        Security.setProperty("networkaddress.cache.negative.ttl", "0");
    }

    @Override
    public List<InetSocketAddress> resolve(String host, int port) throws UnknownHostException {
        for (String entry :
                requireNonNullElse(options.get(Options.Name.CONNECT_TO), "").split(" ", -1)) {
            Matcher to = CONNECT_TO.matcher(entry);
            if (to.matches()
                    && List.of("", ascii(host)).contains(to.group(1).toLowerCase(Locale.ROOT))
                    && List.of("", String.valueOf(port)).contains(to.group(2))) {
                return addresses(
                        to.group(3).isEmpty() ? host : to.group(3),
                        to.group(4).isEmpty() ? port : Math.min(65_535, Integer.parseInt(to.group(4))));
            }
        }
        return addresses(host, port);
    }

    private List<InetSocketAddress> addresses(String host, int port) throws UnknownHostException {
        List<String> names = List.of(host);
        for (String entry :
                requireNonNullElse(options.get(Options.Name.RESOLVE), "").split(" ", -1)) {
            String[] parts = entry.split(":", 3);
            if (parts.length == 3
                    && (parts[0].equals("*") || parts[0].equalsIgnoreCase(ascii(host)))
                    && parts[1].equals(String.valueOf(port))) {
                names = List.of(parts[2].replaceAll("[\\[\\]]", "").split(",", -1));
            }
        }
        String version = options.get(Options.Name.IP_VERSION);
        List<InetSocketAddress> found = new ArrayList<>();
        for (String name : names) {
            for (InetAddress address : resolve(name)) {
                if (version == null || version.equals(address.getAddress().length == 4 ? "4" : "6")) {
                    found.add(new InetSocketAddress(address, port));
                }
            }
        }
        if (found.isEmpty()) {
            throw new UnknownHostException(host);
        }
        return found;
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

    /** No name has a colon, and the library's test for IPv6 misses forms such as ::ffff:127.0.0.1. */
    static boolean isAddress(String text) {
        return InetAddressUtils.isIPv4(text) || text.contains(":");
    }

    /** The library turns each name that it is given into Unicode. */
    static String ascii(String host) {
        return isAddress(host) ? host : IDN.toASCII(host, IDN.ALLOW_UNASSIGNED);
    }
}
