package outbox.request;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.chain.Link;
import outbox.util.Failure;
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
    private static final int MOST_VALUE_CHARS = 16 << 10;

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

    /** What {@code link} gets from it; null if that needed no value. */
    public @Nullable Link answer(Link.Open link) {
        if (link.name().isEmpty()) {
            return null;
        }
        try {
            String json = link.source().startsWith("/") ? field(link.source()) : headerAsJson(link.source());
            if (json.length() > MOST_VALUE_CHARS) {
                throw Failure.data("has a value over the limit of 16 KiB at " + link.source());
            }
            if (!UTF_8.newEncoder().canEncode(json)) {
                throw Failure.data("has half of a surrogate pair at " + link.source());
            }
            if (json.contains(Secrets.MASK) && !header(MASKED).isEmpty()) {
                throw Failure.data("repeats a secret at " + link.source() + ", which was not kept");
            }
            return new Link.Value(link.name(), json, header(BASE));
        } catch (Failure e) {
            return new Link.Missing(link.name(), "the reply to #" + link.parent() + " " + e.sentence());
        }
    }

    private String field(String pointer) {
        if (body == null) {
            throw Failure.data("is no longer kept, so " + pointer + " cannot be read");
        }
        Json.Scalar found;
        try {
            found = Json.at(Text.withoutBom(body), pointer);
        } catch (Failure | IllegalArgumentException e) {
            found = null;
        }
        if (found == null || !found.token().isScalarValue() || found.token() == JsonToken.VALUE_NULL) {
            throw Failure.data((body.length() == 0 ? "is not JSON of up to 1 MiB, so it " : "")
                    + "has no string, number or boolean at " + pointer);
        }
        return found.token() == JsonToken.VALUE_STRING ? Json.quote(found.text()) : found.text();
    }

    private String headerAsJson(String name) {
        String value = header(name.toLowerCase(Locale.ROOT));
        if (value.isEmpty()) {
            throw Failure.data("has no header " + name + ", or none that is kept");
        }
        return Json.quote(value);
    }

    private String header(String name) {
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
