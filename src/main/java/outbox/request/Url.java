package outbox.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.nio.charset.Charset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.util.Failure;
import outbox.util.Limits;
import outbox.util.Numbers;

/**
 * An absolute http or https URL. {@link java.net.URI} refuses characters and host names that curl sends and servers
 * take, so the parts are cut out here and the target is left as it was typed.
 *
 * @param target path and query, ready for the request line
 */
public record Url(String scheme, @Nullable String userInfo, String host, int port, String target) {
    /** Whether {@code text} leaves the origin to the kind's config, or to another operation's reply. */
    public static boolean isRelative(String text) {
        return text.isEmpty() || text.charAt(0) == '/' || text.charAt(0) == '?' || isPlaceholder(text);
    }

    /** Whether it is only a {{name}}. */
    public static boolean isPlaceholder(String text) {
        return text.startsWith("{{") && text.length() > 4 && text.indexOf("}}") == text.length() - 2;
    }

    /** The origin of an absolute URL; empty for a relative one. Refuses one that could never be sent. */
    public static String originOf(String text) {
        check(text);
        return isRelative(text) ? "" : parse(text).origin();
    }

    public static Url parse(String text) {
        check(text);
        int mark = text.indexOf("://");
        String scheme = mark < 0 ? "" : text.substring(0, mark).toLowerCase(Locale.ROOT);
        if (!scheme.equals("http") && !scheme.equals("https")) {
            throw new Failure(
                    Failure.Type.BAD_SCHEME,
                    bad(text, "it must begin with http:// or https://").sentence());
        }
        int end = authorityEnd(text);
        String authority = text.substring(mark + 3, end);
        int at = authority.lastIndexOf('@');
        String hostAndPort = authority.substring(at + 1);
        int colon = hostAndPort.lastIndexOf(':');
        boolean hasPort = colon > hostAndPort.lastIndexOf(']');
        String port = hasPort ? hostAndPort.substring(colon + 1) : "";
        if (!port.isEmpty()
                && (!Numbers.isDigits(port)
                        || port.length() > 5
                        || Integer.parseInt(port) < 1
                        || Integer.parseInt(port) > 65_535)) {
            throw bad(text, "its port must be a number from 1 to 65535");
        }
        String target = target(text.substring(end));
        return new Url(
                scheme,
                at < 0 ? null : authority.substring(0, at),
                host(text, hasPort ? hostAndPort.substring(0, colon) : hostAndPort),
                port.isEmpty() ? defaultPort(scheme) : Integer.parseInt(port),
                target.startsWith("/") ? target : "/" + target);
    }

    /** Where the path, query or fragment of an absolute URL begins. */
    public static int authorityEnd(String text) {
        int end = text.indexOf("://") + 3;
        while (end < text.length() && "/?#".indexOf(text.charAt(end)) < 0) {
            end++;
        }
        return end;
    }

    /** Host, and port unless it is the default. */
    public String authority() {
        return port == defaultPort(scheme) ? host : host + ":" + port;
    }

    public String origin() {
        return scheme + "://" + authority();
    }

    public boolean secure() {
        return scheme.equals("https");
    }

    public boolean isLoopback() {
        return host.equals("localhost") || host.equals("[::1]") || host.matches("127(\\.\\d{1,3}){3}");
    }

    /** The host as a resolver takes it: an IPv6 address without its brackets. */
    public String hostName() {
        return host.startsWith("[") ? host.substring(1, host.length() - 1) : host;
    }

    /** {@code relative} under this URL: paths are joined, and both queries are kept. */
    public Url under(String relative) {
        String[] base = split(target);
        String[] more = split(target(relative));
        boolean doubled = base[0].endsWith("/") && !more[0].isEmpty();
        String query = base[1].isEmpty() || more[1].isEmpty() ? base[1] + more[1] : base[1] + "&" + more[1];
        return withTarget(base[0] + more[0].substring(doubled ? 1 : 0) + (query.isEmpty() ? "" : "?" + query));
    }

    /** Where a Location leads from here, after RFC 3986, section 5.2. */
    public Url resolve(String location) {
        Url url = parse(absolute(location.replace(" ", "%20")));
        return url.withTarget(withoutDots(url.target));
    }

    private String absolute(String reference) {
        if (reference.matches("[a-zA-Z][a-zA-Z0-9+.-]*://.*")) {
            return reference;
        }
        if (reference.startsWith("//")) {
            return scheme + ":" + reference;
        }
        if (reference.startsWith("/")) {
            return origin() + reference;
        }
        if (reference.isEmpty() || reference.startsWith("#")) {
            return origin() + target + reference;
        }
        String path = split(target)[0];
        if (reference.startsWith("?")) {
            return origin() + path + reference;
        }
        return origin() + path.substring(0, path.lastIndexOf('/') + 1) + reference;
    }

    /** A path, and whatever follows it, with its "." and ".." segments worked out. */
    public static String withoutDots(String rest) {
        String path = withoutQuery(rest);
        String[] segments = path.split("/", -1);
        Deque<String> kept = new ArrayDeque<>();
        for (int i = 1; i < segments.length; i++) {
            boolean dots = segments[i].equals(".") || segments[i].equals("..");
            if (segments[i].equals("..")) {
                kept.pollLast();
            }
            if (!dots || i == segments.length - 1) {
                kept.add(dots ? "" : segments[i]);
            }
        }
        return path.isEmpty() ? rest : "/" + String.join("/", kept) + rest.substring(path.length());
    }

    /** Of a whole URL or a relative one. */
    public static String withoutQuery(String url) {
        return url.split("[?#]", 2)[0];
    }

    /**
     * Whether it has a segment of dots, as any server might read it: some decode a slash before they work the dots out.
     */
    public static boolean hasDots(String path) {
        return decode(path).matches("(?s)(.*[/\\\\])?\\.\\.?([/\\\\;].*)?");
    }

    public String text() {
        return origin() + target;
    }

    public Url withTarget(String other) {
        return new Url(scheme, userInfo, host, port, other);
    }

    /** Undoes percent-encoding, and leaves a stray "%" as it is. */
    public static String decode(String text) {
        return decode(text, UTF_8);
    }

    public static String decode(String text, Charset charset) {
        return URLDecoder.decode(text.replaceAll("%(?![0-9A-Fa-f]{2})", "%25").replace("+", "%2B"), charset);
    }

    /** Percent-encodes all but the unreserved characters. */
    public static String encode(byte[] bytes) {
        return escape(bytes, b -> b >= 0 && (Character.isLetterOrDigit(b) || "-._~".indexOf(b) >= 0));
    }

    private static String escape(byte[] bytes, IntPredicate keep) {
        StringBuilder text = new StringBuilder();
        for (byte b : bytes) {
            if (keep.test(b)) {
                text.append((char) b);
            } else {
                text.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
            }
        }
        return text.toString();
    }

    private static String[] split(String target) {
        int mark = target.indexOf('?');
        return mark < 0
                ? new String[] {target, ""}
                : new String[] {target.substring(0, mark), target.substring(mark + 1)};
    }

    private static String target(String rest) {
        int fragment = rest.indexOf('#');
        return escape(Text.bytes(fragment < 0 ? rest : rest.substring(0, fragment)), b -> b >= 0);
    }

    private static String host(String text, String given) {
        String host = given.toLowerCase(Locale.ROOT);
        try {
            if (host.startsWith("[")) {
                return requireNonNull(new URI("http://" + host).getHost());
            }
            host = host.getBytes(UTF_8).length == host.length() ? host : HostNames.toAscii(given);
        } catch (URISyntaxException | IllegalArgumentException e) {
            throw bad(text, "its host is not a name or an address");
        }
        boolean valid = !host.isEmpty() && host.length() <= 253 && host.charAt(0) != '.' && !host.contains("..");
        for (int i = 0; valid && i < host.length(); i++) {
            valid = Character.isLetterOrDigit(host.charAt(i)) || "-._".indexOf(host.charAt(i)) >= 0;
        }
        if (!valid) {
            throw bad(text, host.isEmpty() ? "it names no host" : "its host is not a name or an address");
        }
        return host;
    }

    private static void check(String text) {
        if (text.length() > Limits.URL_CHARS) {
            throw Limits.urlTooLong();
        }
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) == ' ' || Character.isISOControl(text.charAt(i))) {
                throw bad(text, "it holds a space or a control character; write a space as %20");
            }
        }
    }

    private static int defaultPort(String scheme) {
        return scheme.equals("https") ? 443 : 80;
    }

    private static Failure bad(String text, String why) {
        // In a URL that does not parse, anything before an "@" may be a password.
        String shown = text.contains("@") ? Secrets.MASK + text.substring(text.lastIndexOf('@')) : text;
        return new Failure(
                Failure.Type.BAD_URL, "bad URL \"" + Text.shorten(Secrets.maskUrl(shown), 200) + "\": " + why);
    }
}
