package outbox.body;

import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import outbox.util.Labels;

/** A JSON object on one line, safe for a terminal. It spares {@code status} the start-up of a JSON library. */
public final class JsonObject {
    /** A number or a boolean that is already text. */
    public record Literal(String text) {}

    private final StringJoiner fields = new StringJoiner(",", "{", "}");

    /** The value is null, a number, a boolean, text, a time, an enum, another object or a list of these */
    public JsonObject put(String name, @Nullable Object value) {
        fields.add(quote(name) + ":" + render(value));
        return this;
    }

    @Override
    public String toString() {
        return fields.toString();
    }

    private static String render(@Nullable Object value) {
        if (value instanceof String text) {
            return quote(text);
        }
        if (value instanceof Literal literal) {
            return literal.text;
        }
        if (value instanceof Instant time) {
            return quote(time.toString());
        }
        if (value instanceof Enum<?> constant) {
            return quote(Labels.of(constant));
        }
        if (value instanceof List<?> list) {
            StringJoiner elements = new StringJoiner(",", "[", "]");
            for (Object element : list) {
                elements.add(render(element));
            }
            return elements.toString();
        }
        return String.valueOf(value);
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Text.isUnsafe(c)) {
                quoted.append("\\u").append(HexFormat.of().toHexDigits(c));
            } else {
                quoted.append(c == '"' || c == '\\' ? "\\" : "").append(c);
            }
        }
        return quoted.append('"').toString();
    }
}
