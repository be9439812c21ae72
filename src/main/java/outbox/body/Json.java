package outbox.body;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;
import outbox.util.Limits;

/** Looks inside JSON bodies as a stream, without building a tree or changing a byte. */
public final class Json {
    public static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CHARSET_DETECTION)
            .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
            .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(Limits.JSON_DEPTH)
                    .maxStringLength(1 << 20)
                    .build())
            .build();

    /** A string, number, boolean or null, with its text as it was written. */
    public record Scalar(JsonToken token, String text) {}

    private Json() {}

    /** Refuses anything but exactly one JSON value. */
    public static void check(Body body) {
        try (JsonParser parser = open(body)) {
            if (parser.nextToken() == null) {
                throw Failure.data("not JSON: it is empty");
            }
            parser.skipChildren();
            if (parser.nextToken() != null) {
                throw Failure.data("not JSON: more follows the first value");
            }
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** The scalar at {@code pointer}, or the first token of an object or array; null where there is nothing. */
    public static @Nullable Scalar at(Body body, String pointer) {
        try (JsonParser parser = open(body)) {
            parser.nextToken();
            for (JsonPointer rest = JsonPointer.compile(pointer); !rest.matches(); rest = rest.tail()) {
                if (!descend(parser, rest)) {
                    return null;
                }
            }
            JsonToken token = parser.currentToken();
            return token != null ? new Scalar(token, parser.getText()) : null;
        } catch (IOException e) {
            throw refusal(e);
        }
    }

    /** A JSON Pointer from a pointer or from the name of a top-level field. */
    public static String pointer(String given) {
        return given.startsWith("/") ? given : "/" + given.replace("~", "~0").replace("/", "~1");
    }

    public static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    public static JsonParser open(Body body) throws IOException {
        return body.length() <= 1 << 16 ? FACTORY.createParser(body.bytes()) : FACTORY.createParser(body.open());
    }

    /** What a parser's complaint means to the user. */
    public static Failure refusal(IOException e) {
        if (!(e instanceof JsonProcessingException json)) {
            throw new UncheckedIOException(e);
        }
        String words = json.getOriginalMessage();
        if (words.contains("nesting depth")) {
            return Failure.data("JSON nesting is over the limit of 1,000");
        }
        // Jackson goes on to name its own settings and source markers.
        words = words.replaceAll(
                "(?s)( \\((start marker|for \\w+ starting|for root)|: enable |, from `| \\(not recognized).*", "");
        return Failure.data("not JSON: " + words
                + (json.getLocation() == null
                        ? ""
                        : " (byte " + (json.getLocation().getByteOffset() + 1) + ")"));
    }

    private static boolean descend(JsonParser parser, JsonPointer step) throws IOException {
        if (parser.currentToken() == JsonToken.START_OBJECT) {
            while (parser.nextToken() == JsonToken.FIELD_NAME) {
                boolean found = step.matchesProperty(parser.currentName());
                parser.nextToken();
                if (found) {
                    return true;
                }
                parser.skipChildren();
            }
        } else if (parser.currentToken() == JsonToken.START_ARRAY) {
            for (int index = 0; parser.nextToken() != JsonToken.END_ARRAY; index++) {
                if (step.matchesElement(index)) {
                    return true;
                }
                parser.skipChildren();
            }
        }
        return false;
    }
}
