package outbox.chain;

import static java.util.Objects.requireNonNull;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.request.Header;
import outbox.util.Failure;

/** One thing that an operation needs from an earlier one, its parent. */
public sealed interface Link {
    /** Empty where only the parent's delivery is needed. */
    String name();

    /** As it is stored, on one line. */
    String text();

    /**
     * The parent is not delivered yet.
     *
     * @param source a JSON Pointer, or the name of a header
     */
    record Open(long parent, String name, String source) implements Link {
        private static final Pattern BINDING = Pattern.compile("([A-Za-z_][\\w.-]{0,63})=#?(\\d{1,18}):(\\P{Cntrl}+)");

        public static Failure noSuchParent(long parent) {
            return new Failure(
                    Failure.Type.MISSING, "there is no operation #" + parent + " to follow, so this was not stored");
        }

        /** From ID. */
        public static Open after(String id) {
            if (!id.matches("#?\\d{1,18}")) {
                throw Failure.data("\"" + Text.shorten(id, 40) + "\" is not an id");
            }
            return new Open(Long.parseLong(id.replace("#", "")), "", "");
        }

        /** From NAME=ID:/POINTER or NAME=ID:HEADER. */
        public static Open binding(String text) {
            Matcher parts = BINDING.matcher(text);
            if (!parts.matches() || !isSource(parts.group(3))) {
                throw Failure.data("\"" + Text.shorten(text, 80) + "\" is not NAME=ID:/POINTER or NAME=ID:HEADER");
            }
            return new Open(Long.parseLong(parts.group(2)), parts.group(1), parts.group(3));
        }

        /** In a JSON Pointer, a tilde only begins ~0 or ~1. */
        private static boolean isSource(String source) {
            if (source.startsWith("/")) {
                return !source.replace("~0", "").replace("~1", "").contains("~");
            }
            return Header.isToken(source);
        }

        @Override
        public String text() {
            return name.isEmpty() ? String.valueOf(parent) : name + "=" + parent + ":" + source;
        }
    }

    /**
     * A value from the parent's reply.
     *
     * @param json a string, a number or a boolean
     * @param base the parent's URL; empty if it has none
     */
    record Value(String name, String json, String base) implements Link {
        public String plain() {
            return json.startsWith("\"")
                    ? requireNonNull(Json.at(Body.of(json), "")).text()
                    : json;
        }

        @Override
        public String text() {
            return name + "\t" + json + "\t" + base;
        }
    }

    /** A value that will never come, which matters only if the request still uses the name. */
    record Missing(String name, String why) implements Link {
        @Override
        public String text() {
            return name + "\t" + why;
        }
    }

    static Link parse(String line) {
        String[] parts = line.split("\t", 3);
        if (parts.length == 3) {
            Json.check(Body.of(parts[1]));
            return new Value(parts[0], parts[1], parts[2]);
        }
        if (parts.length == 2) {
            return new Missing(parts[0], parts[1]);
        }
        return line.contains("=") ? Open.binding(line) : Open.after(line);
    }
}
