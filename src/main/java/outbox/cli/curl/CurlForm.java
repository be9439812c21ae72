package outbox.cli.curl;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import outbox.body.Body;
import outbox.model.Keys;
import outbox.request.Header;
import outbox.util.Failure;

/** A multipart body from curl's {@code -F}. */
public final class CurlForm {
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

    private final CurlData data;
    private final List<Body> parts = new ArrayList<>();

    public CurlForm(CurlData data) {
        this.data = data;
    }

    /** A {@code literal} value, as with {@code --form-string}, is only text. */
    public void add(String argument, boolean literal) {
        int equals = argument.indexOf('=');
        if (equals < 1) {
            throw Failure.usage("a form field is name=text, name=@file or name=<file");
        }
        String value = argument.substring(equals + 1);
        boolean upload = !literal && value.startsWith("@");
        boolean fromFile = upload || (!literal && value.startsWith("<"));
        List<String> words = literal ? List.of(value) : words(value.substring(fromFile ? 1 : 0));
        String content = words.get(0);
        String filename = upload ? content.substring(content.lastIndexOf('/') + 1) : null;
        String type = null;
        for (String word : words.subList(1, words.size())) {
            if (word.startsWith("filename=")) {
                filename = word.substring("filename=".length());
            } else if (word.startsWith("type=")) {
                type = word.substring("type=".length());
            } else if (type != null && !word.startsWith("headers=") && !word.startsWith("encoder=")) {
                type += ";" + word;
            } else {
                // curl would warn, and send the text cut off at the semicolon.
                throw Failure.usage("-F takes only ;type= and ;filename= after a value; for text"
                        + " with a semicolon use --form-string");
            }
        }
        if (type == null && filename != null) {
            type = TYPES.getOrDefault(
                    ending(filename),
                    upload
                            ? TYPES.getOrDefault(
                                    ending(content), content.equals("-") ? null : "application/octet-stream")
                            : null);
        }
        String head = "Content-Disposition: form-data; name=" + quote(argument.substring(0, equals))
                + (filename == null ? "" : "; filename=" + quote(filename))
                + (type == null
                        ? ""
                        : "\r\nContent-Type: "
                                + Header.of(Header.CONTENT_TYPE, type).value());
        parts.add(Body.join(List.of(Body.of(head + "\r\n\r\n"), fromFile ? data.file(content) : Body.of(content))));
    }

    /** Drawn from the content, so that the same form under the same key is a repeat and not a conflict. */
    public String boundary() {
        return "-".repeat(8) + Keys.bodyHash(Body.join(parts));
    }

    public Body body(String boundary) {
        List<Body> all = new ArrayList<>();
        for (Body part : parts) {
            all.addAll(List.of(Body.of("--" + boundary + "\r\n"), part, Body.of("\r\n")));
        }
        all.add(Body.of("--" + boundary + "--\r\n"));
        return Body.join(all);
    }

    /** Split at semicolons. A value that begins with a double quote runs to the closing one. */
    private static List<String> words(String text) {
        Matcher word = Pattern.compile(
                        "\\G\\s*+(filename=)?(?:\"((?:[^\"\\\\]++|\\\\.)*+)\"\\s*|([^;]*))(;|\\z)", Pattern.DOTALL)
                .matcher(text);
        List<String> words = new ArrayList<>();
        boolean more = true;
        while (more && word.find()) {
            words.add(requireNonNullElse(word.group(1), "")
                    + (word.group(2) != null
                            ? word.group(2).replaceAll("\\\\([\"\\\\])", "$1")
                            : word.group(3).stripTrailing()));
            more = !word.group(4).isEmpty();
        }
        return words;
    }

    private static String ending(String filename) {
        return filename.substring(filename.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    }

    private static String quote(String text) {
        return '"' + text.replace("\"", "%22").replace("\r", "%0D").replace("\n", "%0A") + '"';
    }
}
