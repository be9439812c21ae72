package outbox.cli.curl;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.cli.args.Arguments;
import outbox.cli.session.ProcessContext;
import outbox.request.Header;
import outbox.request.Url;
import outbox.util.Failure;

/** The cookies of one command line, from the files of its {@code -b} and from its replies, after RFC 6265. */
public final class CookieJar {
    /** {@code expires} is in seconds since 1970, and zero for a session's. */
    private record Cookie(
            String domain,
            boolean subdomains,
            String path,
            boolean secure,
            long expires,
            String name,
            String value,
            boolean httpOnly) {
        boolean suits(Url url) {
            String target = Url.withoutQuery(url.target());
            return (domain.isEmpty()
                            || url.host().equalsIgnoreCase(domain)
                            || (subdomains && url.host().endsWith("." + domain)))
                    && (target.equals(path) || target.startsWith(path.endsWith("/") ? path : path + "/"))
                    && (!secure || url.secure());
        }
    }

    private static final String HTTP_ONLY = "#HttpOnly_";

    private final Map<String, Cookie> cookies = new LinkedHashMap<>();
    private final Set<String> loaded = new HashSet<>();
    private final ProcessContext host;
    private int learned;

    public CookieJar(ProcessContext host) {
        this.host = host;
    }

    /** The value of the Cookie header; empty for none. {@code url} is null where the kind's config has it. */
    String header(Arguments arguments, @Nullable Url url) {
        List<String> literal = new ArrayList<>();
        for (Arguments.Given given : arguments.all(CurlOptions.COOKIE)) {
            if (given.value().contains("=")) {
                literal.add(given.value());
            } else if (url == null) {
                throw Failure.usage("-b with a file needs a whole URL");
            } else if (loaded.add(given.value())
                    && (given.value().equals("-")
                            || host.directory().resolve(given.value()).toFile().isFile())) {
                CurlData.text(given.value(), host).lines().forEach(this::load);
                cookies.values().removeIf(cookie -> cookie.expires == 0 && arguments.has(CurlOptions.JUNK_COOKIES));
            }
        }
        List<String> pairs = new ArrayList<>();
        if (url != null && !cookies.isEmpty()) {
            // In curl's order.
            newestFirst().stream()
                    .filter(cookie -> cookie.suits(url))
                    .sorted(Comparator.<Cookie>comparingInt(cookie -> -cookie.path.length())
                            .thenComparingInt(cookie -> -cookie.domain.length())
                            .thenComparingInt(cookie -> -cookie.name.length()))
                    .forEach(cookie -> pairs.add(cookie.name + "=" + cookie.value));
        }
        if (!literal.isEmpty()) {
            pairs.add(String.join(";", literal));
        }
        return String.join("; ", pairs);
    }

    /** How many cookies replies have set so far. A request that was made up before the last is out of date. */
    public int learned() {
        return learned;
    }

    /** From each head of the reply to a request for {@code url}. */
    void learn(RawReply reply, Url url) {
        Url from = url;
        for (List<String> lines : reply.headLines()) {
            RawReply hop = RawReply.ofHead(String.join("\r\n", lines));
            for (String header : hop.headers().getOrDefault("set-cookie", List.of())) {
                set(header, from);
                learned++;
            }
            try {
                from = from.resolve(hop.header("location"));
            } catch (Failure notFollowed) {
                return;
            }
        }
    }

    /** In the format of Netscape, which curl reads and writes. */
    String text() {
        StringBuilder text = new StringBuilder("# Netscape HTTP Cookie File\n\n");
        for (Cookie cookie : newestFirst()) {
            text.append(String.join(
                    "\t",
                    (cookie.httpOnly ? HTTP_ONLY : "") + (cookie.subdomains ? "." : "") + cookie.domain,
                    cookie.subdomains ? "TRUE" : "FALSE",
                    cookie.path,
                    cookie.secure ? "TRUE" : "FALSE",
                    String.valueOf(cookie.expires),
                    cookie.name,
                    cookie.value + "\n"));
        }
        return text.toString();
    }

    private List<Cookie> newestFirst() {
        List<Cookie> live = new ArrayList<>(cookies.values());
        live.removeIf(cookie -> cookie.expires != 0 && cookie.expires <= now());
        Collections.reverse(live);
        return live;
    }

    private void load(String line) {
        boolean httpOnly = line.startsWith(HTTP_ONLY);
        String[] fields = (line.substring(httpOnly ? HTTP_ONLY.length() : 0) + "\t").split("\t", -1);
        if (line.regionMatches(true, 0, "Set-Cookie:", 0, 11)) {
            set(line.substring(11), null);
        } else if (fields.length >= 7 && !fields[0].startsWith("#") && fields[4].matches("\\d{1,18}")) {
            put(new Cookie(
                    fields[0].replaceFirst("^\\.", ""),
                    fields[1].equalsIgnoreCase("TRUE"),
                    fields[2],
                    fields[3].equalsIgnoreCase("TRUE"),
                    Long.parseLong(fields[4]),
                    fields[5],
                    fields[6],
                    httpOnly));
        }
    }

    private void set(String header, @Nullable Url from) {
        String[] parts = header.split(";", -1);
        String[] pair = parts[0].split("=", 2);
        Map<String, String> attributes = new HashMap<>();
        Stream.of(parts)
                .skip(1)
                .map(part -> part.split("=", 2))
                .forEach(part ->
                        attributes.put(part[0].strip().toLowerCase(Locale.ROOT), part[part.length - 1].strip()));
        String origin = from == null ? "" : from.host();
        String domain = attributes
                .getOrDefault("domain", origin)
                .replaceFirst("^\\.", "")
                .toLowerCase(Locale.ROOT);
        String directory = from == null ? "/" : Url.withoutQuery(from.target()).replaceFirst("[^/]*$", "");
        boolean own = from == null || origin.equals(domain) || (domain.contains(".") && origin.endsWith("." + domain));
        if (pair.length == 2
                && own
                && Header.isSendable(header)
                && !parts[0].strip().contains("\t")) {
            put(new Cookie(
                    domain,
                    attributes.containsKey("domain"),
                    attributes.getOrDefault("path", directory),
                    attributes.containsKey("secure"),
                    expiry(attributes),
                    pair[0].strip(),
                    pair[1].strip(),
                    attributes.containsKey("httponly")));
        }
    }

    private long expiry(Map<String, String> attributes) {
        String age = attributes.getOrDefault("max-age", "");
        if (age.matches("-?\\d{1,15}")) {
            return Math.max(1, now() + Long.parseLong(age));
        }
        return CookieDate.parse(attributes.getOrDefault("expires", ""))
                .map(time -> Math.max(1, time.getEpochSecond()))
                .orElse(0L);
    }

    private long now() {
        return host.clock().now().getEpochSecond();
    }

    private void put(Cookie cookie) {
        cookies.put(cookie.domain + " " + cookie.path + " " + cookie.name, cookie);
    }
}
