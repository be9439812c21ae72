package outbox.request;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.util.Limits;

/**
 * What later operations may take from a successful reply.
 *
 * @param head lines of name:value, with the names in lower case
 * @param body decoded; empty unless it may be JSON, and null if it is no longer kept
 */
public record KeptReply(String head, @Nullable Body body) {
    public static final KeptReply NONE = new KeptReply("", Body.EMPTY);

    // No server can send a header of these names.
    private static final String BASE = ":url";
    private static final String MASKED = ":masked";

    private static final int MOST_HEAD_CHARS = 8 << 10;

    /** They name nothing that the request has made, and would only fill every receipt. */
    private static final Set<String> UNKEPT = Set.of(
            "date",
            "server",
            "connection",
            "keep-alive",
            "content-length",
            "content-type",
            "content-encoding",
            "transfer-encoding",
            "vary",
            "via",
            "cache-control",
            "pragma",
            "expires",
            "alt-svc",
            "set-cookie",
            "nel",
            "report-to",
            "strict-transport-security",
            "content-security-policy",
            "referrer-policy",
            "permissions-policy",
            "x-content-type-options",
            "x-frame-options",
            "x-xss-protection",
            "x-powered-by");

    /** {@code headers} are by lower-cased name. {@code url} is null where there is none to resolve against. */
    public static KeptReply of(Map<String, String> headers, Body decoded, @Nullable Url url) {
        StringBuilder head = new StringBuilder();
        headers.forEach((name, value) -> {
            if (!UNKEPT.contains(name)
                    && !name.startsWith("access-control-")
                    && Header.isToken(name)
                    && value.indexOf('\n') < 0
                    && head.length() + value.length() < MOST_HEAD_CHARS) {
                head.append(name).append(':').append(value).append('\n');
            }
        });
        Body body = decoded.length() <= Limits.REPLY_BYTES && mayBeJson(decoded) ? decoded : Body.EMPTY;
        if (url != null && head.length() + body.length() > 0) {
            head.append(BASE + ":" + Url.withoutQuery(url.text()) + "\n");
        }
        return new KeptReply(head.toString(), body);
    }

    /** From {@link #sealed}. What fails its checksum is left out. */
    public static KeptReply unseal(String sealed, Body body) {
        String[] parts = sealed.split(" ", 3);
        boolean intact = parts.length == 3
                && parts[0].equals(String.valueOf(Body.of(parts[2]).checksum()));
        return intact
                ? new KeptReply(
                        parts[2],
                        parts[1].equals("0")
                                ? Body.EMPTY
                                : parts[1].equals(String.valueOf(body.checksum())) ? body : null)
                : sealed.isEmpty() ? NONE : new KeptReply("", null);
    }

    /** The head, with checksums of it and of the body. */
    public String sealed() {
        return Body.of(head).checksum() + " " + bytes().checksum() + " " + head;
    }

    public Body bytes() {
        return requireNonNullElse(body, Body.EMPTY);
    }

    public boolean isEmpty() {
        return head.isEmpty() && bytes().length() == 0;
    }

    /** A part of the path that the server gives back in Location is an address, however much it looks like a token. */
    public KeptReply without(List<String> secrets) {
        if (secrets.isEmpty() || isEmpty()) {
            return this;
        }
        List<String> hidden = new ArrayList<>(secrets);
        hidden.removeIf(secret ->
                Stream.of(BASE, "location").allMatch(name -> (header(name) + "/").contains("/" + secret + "/")));
        String cleanHead = Secrets.scrub(head, hidden);
        byte[] clean = Secrets.scrub(bytes().bytes(), hidden);
        return cleanHead.equals(head) && Arrays.equals(clean, bytes().bytes())
                ? this
                : new KeptReply(cleanHead + MASKED + ":yes\n", Body.of(clean));
    }

    /** The URL that gave it, without its query; empty if there is none. */
    public String base() {
        return header(BASE);
    }

    /** Whether a secret was taken out of it. */
    public boolean isMasked() {
        return !header(MASKED).isEmpty();
    }

    /** By its name in lower case; empty if it has none. */
    public String header(String name) {
        int start = ("\n" + head).indexOf("\n" + name + ":");
        return start < 0 ? "" : head.substring(start + name.length() + 1, head.indexOf('\n', start));
    }

    private static boolean mayBeJson(Body body) {
        for (byte b : body.bytes()) {
            // The bytes of a BOM are negative.
            if (b > ' ') {
                return b == '{' || b == '[';
            }
        }
        return false;
    }
}
