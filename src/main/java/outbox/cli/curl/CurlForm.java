package outbox.cli.curl;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Keys;
import outbox.request.Header;
import outbox.util.Failure;

/** A multipart body from curl's {@code -F}. */
final class CurlForm {
    /** A whole multipart: its Content-Type, and its body. */
    record Multipart(String type, Body body) {}

    /** One that has begun with "(" and has not ended. */
    private record Open(String name, FormField.Value value, List<Body> parts) {
        String type() {
            return requireNonNullElse(value.type(), "multipart/mixed");
        }
    }

    /** The endings that curl knows. */
    private static final Map<String, String> TYPES = Map.of(
            "gif",
            "image/gif",
            "jpg",
            "image/jpeg",
            "jpeg",
            "image/jpeg",
            "png",
            "image/png",
            "svg",
            "image/svg+xml",
            "txt",
            "text/plain",
            "htm",
            "text/html",
            "html",
            "text/html",
            "pdf",
            "application/pdf",
            "xml",
            "application/xml");

    static final String TYPE = "multipart/form-data";

    private final CurlData data;
    private final boolean asCurl;
    private final boolean backslashes;
    private final Deque<Open> open = new ArrayDeque<>();

    /** @param asCurl pass over what curl does, where the other commands refuse to lose text */
    CurlForm(CurlData data, String type, boolean asCurl, boolean backslashes) {
        this.data = data;
        this.asCurl = asCurl;
        this.backslashes = backslashes;
        open.push(new Open("", plain("", type), new ArrayList<>()));
    }

    /** A {@code literal} value, as with {@code --form-string}, is only text. */
    void add(String argument, boolean literal) {
        String[] halves = argument.split("=", 2);
        if (halves.length < 2) {
            throw Failure.usage("a form field is name=text, name=@file or name=<file");
        }
        String name = halves[0];
        char mark = literal || halves[1].isEmpty() ? ' ' : halves[1].charAt(0);
        List<FormField.Value> values = literal
                ? List.of(plain(halves[1], null))
                : FormField.read(
                        halves[1].substring(mark == '@' || mark == '<' ? 1 : 0), mark == '@', this::headerFile);
        FormField.Value value = values.get(0);
        if (!asCurl && values.get(values.size() - 1).skipped()) {
            throw Failure.usage(
                    "-F would cut this field off at a semicolon or a quote; for such text use --form-string");
        }
        if (mark == '(' && (asCurl || value.content().equals("("))) {
            open.push(new Open(name, value, new ArrayList<>()));
        } else if (!literal && argument.equals("=)")) {
            close();
        } else if (values.size() > 1) {
            open.push(new Open(name, plain("", null), new ArrayList<>()));
            values.forEach(file -> addLeaf("", file, mark));
            close();
        } else {
            addLeaf(name, value, mark);
        }
    }

    Multipart finish() {
        while (open.size() > 1) {
            close();
        }
        return join(open.element());
    }

    /** The type that curl gives a part which names none; empty if it gives none. */
    static String guessType(@Nullable String filename, String path, char mark) {
        String unknown = mark == '@' && !path.equals("-") ? "application/octet-stream" : "";
        return TYPES.getOrDefault(ending(requireNonNullElse(filename, "")), TYPES.getOrDefault(ending(path), unknown));
    }

    private void addLeaf(String name, FormField.Value value, char mark) {
        boolean file = mark == '@' || mark == '<';
        String path = file ? value.content() : "";
        String filename = filenameOf(value, mark);
        String guess = guessType(filename, path, mark);
        String usual = filename == null && guess.equals("text/plain") ? "" : guess;
        String type = value.type() != null
                ? value.type()
                : own(value, Header.CONTENT_TYPE).orElse(usual);
        Body body = file ? data.file(path) : Body.of(value.content());
        addPart(
                name,
                filename,
                type,
                value,
                value.encoder() == null ? body : FormEncoders.encode(value.encoder(), body, data.collector()));
    }

    private static @Nullable String filenameOf(FormField.Value value, char mark) {
        if (mark == '<') {
            return null;
        }
        if (mark == '@' && value.filename() == null) {
            return value.content().substring(value.content().lastIndexOf('/') + 1);
        }
        return value.filename();
    }

    private void close() {
        if (open.size() == 1) {
            throw Failure.usage("-F '=)' ends a multipart that no -F 'name=(' has begun");
        }
        Open ended = open.pop();
        Multipart whole = join(ended);
        addPart(ended.name, null, whole.type, ended.value, whole.body);
    }

    private void addPart(String name, @Nullable String filename, String type, FormField.Value value, Body body) {
        boolean inForm =
                open.element().type().toLowerCase(Locale.ROOT).startsWith(TYPE) || (!asCurl && open.size() == 1);
        List<String> lines = new ArrayList<>();
        if (own(value, "Content-Disposition").isEmpty() && (inForm || !name.isEmpty() || filename != null)) {
            lines.add("Content-Disposition: " + (inForm ? "form-data" : "attachment")
                    + (name.isEmpty() ? "" : "; name=" + quote(name))
                    + (filename == null ? "" : "; filename=" + quote(filename)));
        }
        if (!type.isEmpty()) {
            lines.add("Content-Type: " + Header.of(Header.CONTENT_TYPE, type).value());
        }
        if (value.encoder() != null && own(value, "Content-Transfer-Encoding").isEmpty()) {
            lines.add("Content-Transfer-Encoding: " + value.encoder().toLowerCase(Locale.ROOT));
        }
        value.headers().stream()
                .filter(line -> !line.regionMatches(true, 0, "Content-Type:", 0, 13))
                .forEach(lines::add);
        lines.add("");
        open.element().parts.add(Body.join(List.of(Body.of(String.join("\r\n", lines) + "\r\n"), body)));
    }

    /**
     * The boundary is drawn from the content, so that the same form under the same key is a repeat and not a conflict.
     */
    private static Multipart join(Open multipart) {
        String boundary = "-".repeat(8) + Keys.bodyHash(Body.join(multipart.parts));
        List<Body> all = new ArrayList<>();
        for (Body part : multipart.parts) {
            all.addAll(List.of(Body.of("--" + boundary + "\r\n"), part, Body.of("\r\n")));
        }
        all.add(Body.of("--" + boundary + "--\r\n"));
        return new Multipart(multipart.type() + "; boundary=" + boundary, Body.join(all));
    }

    /** A line that begins with a space goes on from the one before. */
    private List<String> headerFile(String name) {
        return data.text(name)
                .replaceAll("(?m)^#.*\\R?", "")
                .replaceAll("\\R(?=[ \\t])", "")
                .lines()
                .filter(line -> !line.isBlank())
                .map(String::stripTrailing)
                .toList();
    }

    private static Optional<String> own(FormField.Value value, String header) {
        return value.headers().stream()
                .map(line -> line.split(":", 2))
                .filter(parts -> parts.length == 2 && parts[0].equalsIgnoreCase(header))
                .map(parts -> parts[1].strip())
                .findFirst();
    }

    private static FormField.Value plain(String content, @Nullable String type) {
        return new FormField.Value(content, type, null, null, List.of(), false);
    }

    private static String ending(String filename) {
        return filename.contains(".")
                ? filename.substring(filename.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT)
                : "";
    }

    private String quote(String text) {
        return '"'
                + (backslashes ? text.replace("\\", "\\\\").replace("\"", "\\\"") : text.replace("\"", "%22"))
                        .replace("\r", "%0D")
                        .replace("\n", "%0A")
                + '"';
    }
}
