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
 * A reply as it leaves the transport, decoded and without secrets. The store, {@code show} and later operations see no
 * other.
 *
 * @param text the body, for people. The store keeps its start.
 * @param head the headers that later operations may take a value from: lines of name:value, with names in lower case
 * @param json the body that later operations may take a value from; empty unless it may be JSON, and null if it is no
 *     longer kept
 */
public record KeptReply(Body text, String head, @Nullable Body json) {
    public static final KeptReply NONE = new KeptReply(Body.EMPTY, "", Body.EMPTY);

    private static final KeptReply LOST = new KeptReply(Body.EMPTY, "", null);

    // No server can send a header of these names.
    private static final String BASE = ":url";
    private static final String MASKED = ":masked";

    private static final String PARTIAL = ":partial";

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

    /**
     * It holds any secrets that the server repeated, until {@link #without} takes them out.
     *
     * @param headers by lower-cased name
     * @param url null where there is none to resolve against
     */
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
        if (head.isEmpty() && decoded.length() == 0) {
            return NONE;
        }
        Body json = decoded.length() <= Limits.REPLY_BYTES && mayBeJson(decoded) ? decoded : Body.EMPTY;
        if (url != null && head.length() + json.length() > 0) {
            head.append(BASE + ":" + Url.withoutQuery(url.text()) + "\n");
        }
        return new KeptReply(decoded, head.toString(), json);
    }

    /** What later operations may take, from {@link #sealed} and {@link #bytes}. What fails its checksum is left out. */
    public static KeptReply unseal(String sealed, Body json) {
        if (sealed.isEmpty()) {
            return NONE;
        }
        String[] parts = sealed.split(" ", 3);
        if (parts.length < 3 || !hasChecksum(Body.of(parts[2]), parts[0])) {
            return LOST;
        }
        String head = parts[2];
        if (parts[1].equals("0")) {
            return new KeptReply(Body.EMPTY, head, Body.EMPTY);
        }
        return new KeptReply(Body.EMPTY, head, hasChecksum(json, parts[1]) ? json : null);
    }

    /** The head, with checksums of it and of the JSON. */
    public String sealed() {
        return Body.of(head).checksum() + " " + bytes().checksum() + " " + head;
    }

    /** The JSON, or nothing if it is no longer kept. */
    public Body bytes() {
        return requireNonNullElse(json, Body.EMPTY);
    }

    /** Whether it has nothing for later operations. */
    public boolean isEmpty() {
        return head.isEmpty() && bytes().length() == 0;
    }

    /** For a reply that broke off, or went on past what is held of it. */
    public KeptReply asPart() {
        return new KeptReply(text, head + PARTIAL + ":yes\n", json);
    }

    /** Whether the transport had only a part of the body. */
    public boolean isPartial() {
        return !header(PARTIAL).isEmpty();
    }

    /** For an attempt that failed, since nothing may take a value from its reply. */
    public KeptReply textOnly() {
        return new KeptReply(text, "", Body.EMPTY);
    }

    /** The one place where secrets are taken out of a reply's body and headers. */
    public KeptReply without(List<String> secrets) {
        if (secrets.isEmpty()) {
            return this;
        }
        Body cleanText = Body.of(Secrets.scrub(text.bytes(), secrets));
        if (isEmpty()) {
            return new KeptReply(cleanText, head, json);
        }
        List<String> hidden = new ArrayList<>(secrets);
        boolean sparesSome = hidden.removeIf(this::isPartOfAddress);
        String cleanHead = Secrets.scrub(head, hidden);
        Body cleanJson = bytes();
        if (cleanJson.length() > 0) {
            cleanJson = sparesSome ? Body.of(Secrets.scrub(cleanJson.bytes(), hidden)) : cleanText;
        }
        boolean unchanged = cleanHead.equals(head) && Arrays.equals(cleanJson.bytes(), bytes().bytes());
        return new KeptReply(cleanText, unchanged ? head : cleanHead + MASKED + ":yes\n", cleanJson);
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

    /**
     * A part of the path that the server gives back in Location is an address, however much it looks like a token.
     * Later operations need it, though people are not shown it.
     */
    private boolean isPartOfAddress(String secret) {
        return Stream.of(BASE, "location").allMatch(name -> (header(name) + "/").contains("/" + secret + "/"));
    }

    private static boolean hasChecksum(Body body, String checksum) {
        return checksum.equals(String.valueOf(body.checksum()));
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
