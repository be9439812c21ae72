package outbox.transport.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.config.ReplyRules;
import outbox.util.Failure;

/** Reads the body of a 2xx reply, in which a server may still say "no" or "not now". */
final class ReplyCheck {
    /** The members by which APIs commonly say no under a 200. */
    private static final Map<String, JsonToken> DENIALS =
            Map.of("ok", JsonToken.VALUE_FALSE, "success", JsonToken.VALUE_FALSE, "errors", JsonToken.VALUE_TRUE);

    private final Body reply;

    /** {@code reply} is decoded. */
    ReplyCheck(Body reply) {
        this.reply = Text.withoutBom(reply);
    }

    /** Whether it holds every one of {@code fields}, of which there must be one. */
    boolean holdsAll(List<ReplyRules.Field> fields) {
        return !fields.isEmpty() && unmet(fields) == null;
    }

    /** The first of {@code fields} that it does not hold, in words; null if it holds them all. */
    @Nullable
    String unmet(List<ReplyRules.Field> fields) {
        try {
            for (ReplyRules.Field field : fields) {
                if (!holds(field)) {
                    return describeUnmet(field);
                }
            }
            return null;
        } catch (Failure | NumberFormatException e) {
            return "the reply is not the JSON that was expected";
        }
    }

    /** How it says no, in words; null if it does not. A member that only repeats the {@code request} says nothing. */
    @Nullable
    String denial(Body request) {
        String text = new String(reply.bytes(), ISO_8859_1);
        for (Map.Entry<String, JsonToken> denial : DENIALS.entrySet()) {
            String name = denial.getKey();
            JsonToken value = denial.getValue();
            // The search spares nearly every reply the parser.
            boolean mentioned = text.contains('"' + name + '"') && text.contains(value.asString());
            if (mentioned && hasMember(reply, name, value) && !hasMember(request, name, value)) {
                return "/" + name + " is " + value.asString();
            }
        }
        return null;
    }

    private boolean holds(ReplyRules.Field field) {
        Json.Scalar wanted = field.value();
        if (field.pointer().isEmpty()) {
            // A whole reply such as BUSY need not be JSON.
            String text = new String(reply.bytes(), UTF_8).strip();
            if (text.equals(wanted == null ? "" : wanted.text())) {
                return true;
            }
        }
        if (wanted == null || field.pointer().isEmpty()) {
            // Only a whole reply shows that something is not in it, or that nothing more is.
            Json.check(reply);
        }
        Json.Scalar found = Json.at(reply, field.pointer());
        if (wanted == null) {
            return found == null || found.token() == JsonToken.VALUE_NULL;
        }
        return found != null && same(found, wanted);
    }

    private static String describeUnmet(ReplyRules.Field field) {
        String place = field.pointer().isEmpty() ? "the reply" : field.pointer();
        return field.value() == null
                ? place + " is there"
                : place + " is not " + field.value().text();
    }

    private static boolean hasMember(Body body, String name, JsonToken value) {
        try {
            Json.Scalar found = Json.at(Text.withoutBom(body), Json.pointer(name));
            return found != null && found.token() == value;
        } catch (Failure | UncheckedIOException notJson) {
            return false;
        }
    }

    private static boolean same(Json.Scalar a, Json.Scalar b) {
        if (a.token().isNumeric() && b.token().isNumeric()) {
            return new BigDecimal(a.text()).compareTo(new BigDecimal(b.text())) == 0;
        }
        return a.equals(b);
    }
}
