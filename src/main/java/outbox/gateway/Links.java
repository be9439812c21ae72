package outbox.gateway;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.request.Url;
import outbox.util.Failure;

/** Makes a reply's links work for a program that knows the kind's url only as the gateway. */
final class Links {
    private static final Pattern IN_BRACKETS = Pattern.compile("<([^<>]*)>");

    private final String from;
    private final String path;
    private final String gateway;

    /**
     * @param from the URL that gave the reply; empty if that is not known
     * @param path that of the request, under the kind's url
     * @param gateway its origin
     */
    Links(String from, String path, String gateway) {
        this.from = from;
        this.path = path;
        this.gateway = gateway;
    }

    /**
     * The path of the kind's url, without a slash at its end. The url may be a secret that only the transport reads, so
     * this is worked out from the {@code whole} URL that a request for {@code path} went to.
     */
    static String basePath(Url whole, String path) {
        String base = Url.withoutQuery(whole.target());
        long segments =
                Url.withoutQuery(path).chars().filter(sign -> sign == '/').count();
        for (; segments > 0; segments--) {
            base = base.substring(0, Math.max(0, base.lastIndexOf('/')));
        }
        return base.endsWith("/") ? base.substring(0, base.length() - 1) : base;
    }

    /** The value of any header, a character for each byte. */
    String rewrite(String header, String value) {
        if (from.isEmpty()) {
            return value;
        }
        if (header.equalsIgnoreCase("Location") || header.equalsIgnoreCase("Content-Location")) {
            return rewrite(value);
        }
        if (header.equalsIgnoreCase("Link")) {
            return IN_BRACKETS
                    .matcher(value)
                    .replaceAll(link -> Matcher.quoteReplacement("<" + rewrite(link.group(1)) + ">"));
        }
        return value;
    }

    private String rewrite(String link) {
        boolean namesHost = link.matches("(?s)([a-zA-Z][a-zA-Z0-9+.-]*:|//).*");
        if (namesHost && !link.matches("(?is)(https?:)?//.*")) {
            return link;
        }
        try {
            Url server = Url.parse(from);
            Url to = server.resolve(Text.of(link.getBytes(ISO_8859_1)));
            String fragment = link.contains("#") ? link.substring(link.indexOf('#')) : "";
            String inside = to.origin().equals(server.origin()) ? under(basePath(server, path), to.target()) : null;
            if (inside == null) {
                // The gateway does not lead there, so the link must not be read as relative to it.
                return namesHost ? link : to.text() + fragment;
            }
            // A path that begins with two slashes would be read as a host.
            return (namesHost || inside.startsWith("//") ? gateway : "") + inside + fragment;
        } catch (Failure noUrl) {
            return link;
        }
    }

    /** Null if {@code target} is not under {@code base}. */
    private static @Nullable String under(String base, String target) {
        if (!target.startsWith(base)) {
            return null;
        }
        String rest = target.substring(base.length());
        if (rest.isEmpty() || rest.startsWith("?")) {
            return "/" + rest;
        }
        return rest.startsWith("/") ? rest : null;
    }
}
