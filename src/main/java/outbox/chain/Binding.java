package outbox.chain;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.request.KeptReply;
import outbox.request.Secrets;
import outbox.util.Failure;

/** Takes the value that a link asks for from its parent's reply. */
record Binding(Link.Open link) {
    private static final int MOST_VALUE_CHARS = 16 << 10;

    /** The value, or why there is none. */
    Link from(KeptReply reply) {
        try {
            String json = link.source().startsWith("/") ? field(reply.json()) : header(reply);
            if (json.length() > MOST_VALUE_CHARS) {
                throw Failure.data("has a value over the limit of 16 KiB at " + link.source());
            }
            if (!UTF_8.newEncoder().canEncode(json)) {
                throw Failure.data("has half of a surrogate pair at " + link.source());
            }
            if (json.contains(Secrets.MASK) && reply.isMasked()) {
                throw Failure.data("repeats a secret at " + link.source() + ", which was not kept");
            }
            return new Link.Value(link.name(), json, reply.base());
        } catch (Failure e) {
            return new Link.Missing(link.name(), "the reply to #" + link.parent() + " " + e.sentence());
        }
    }

    private String field(@Nullable Body body) {
        String pointer = link.source();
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

    private String header(KeptReply reply) {
        String value = reply.header(link.source().toLowerCase(Locale.ROOT));
        if (value.isEmpty()) {
            throw Failure.data("has no header " + link.source() + ", or none that is kept");
        }
        return Json.quote(value);
    }
}
