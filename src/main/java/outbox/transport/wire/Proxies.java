package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.util.Failure;

/** The proxy variables, read as curl reads them. */
public final class Proxies {
    private static final String USUAL_PORT = "1080";

    private final Map<String, String> environment;

    public Proxies(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Null for a direct connection. A variable that cannot be used is an error: going direct might be forbidden. */
    public @Nullable Url forUrl(Url url, Options options) throws NotSent {
        // HTTP_PROXY is left out, as in curl: under CGI, a request can set it.
        String name = url.secure()
                ? firstSet("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY")
                : firstSet("http_proxy", "all_proxy", "ALL_PROXY");
        String given = options.get(Options.Name.PROXY);
        String value = requireNonNullElse(given, environment.getOrDefault(name, ""));
        if (value.isEmpty()
                || isExempt(
                        url.hostName(),
                        requireNonNullElse(
                                options.get(Options.Name.NO_PROXY),
                                environment.getOrDefault(firstSet("no_proxy", "NO_PROXY"), "")))) {
            return null;
        }
        String text = value.contains("://") ? value : "http://" + value;
        String start = text.substring(0, Url.authorityEnd(text));
        try {
            boolean plain = !start.regionMatches(true, 0, "https:", 0, 6);
            Url proxy = Url.parse(plain && !start.matches(".*:\\d+") ? start + ":" + USUAL_PORT : start);
            String user = options.get(Options.Name.PROXY_USER);
            return user == null ? proxy : new Url(proxy.scheme(), user, proxy.host(), proxy.port(), proxy.target());
        } catch (Failure e) {
            throw new NotSent(
                    (given == null ? name : "-x") + " is not the address of an HTTP proxy; write http://host:port");
        }
    }

    /** Whether the proxy wrote this reply itself, to say that it could not reach the server or will not serve us. */
    static boolean isOwnReply(Answer.Reply reply) {
        return reply.status() >= 400
                && (reply.header("proxy-status").contains("error=")
                        || !reply.header("x-squid-error").isEmpty()
                        || reply.header("server").startsWith("tinyproxy"));
    }

    private static boolean isExempt(String host, String list) {
        String name = host.endsWith(".") ? host.substring(0, host.length() - 1) : host;
        for (String given : list.toLowerCase(Locale.ROOT).replace(' ', ',').split(",", -1)) {
            String entry = given.replaceAll("^\\.|\\.$|[\\[\\]]", "");
            if (entry.equals("*")
                    || (Resolver.isAddress(name)
                            ? inNetwork(name, entry)
                            : !entry.isEmpty() && ("." + name).endsWith("." + entry))) {
                return true;
            }
        }
        return false;
    }

    private static boolean inNetwork(String address, String entry) {
        String[] parts = entry.split("/", -1);
        if (!Resolver.isAddress(parts[0])) {
            return false;
        }
        try {
            byte[] ours = InetAddress.getByName(address).getAddress();
            byte[] network = InetAddress.getByName(parts[0]).getAddress();
            int ignored = parts.length > 1 ? 8 * network.length - Integer.parseInt(parts[1]) : 0;
            return ours.length == network.length
                    && ignored >= 0
                    && new BigInteger(1, ours).xor(new BigInteger(1, network)).bitLength() <= ignored;
        } catch (UnknownHostException | NumberFormatException e) {
            return false;
        }
    }

    private String firstSet(String... names) {
        for (String name : names) {
            if (!environment.getOrDefault(name, "").isEmpty()) {
                return name;
            }
        }
        return "";
    }
}
