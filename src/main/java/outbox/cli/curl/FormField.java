package outbox.cli.curl;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/** Reads what follows the "=" of a {@code -F}: one value with its parameters, or for "@" several between commas. */
final class FormField {
    /** {@code skipped} says that there was text which curl passes over with a warning. */
    record Value(
            String content,
            @Nullable String type,
            @Nullable String filename,
            @Nullable String encoder,
            List<String> headers,
            boolean skipped) {}

    private final String text;
    private final String ends;
    private final Function<String, List<String>> headerFiles;
    private int at;
    private boolean skipped;

    private FormField(String text, boolean several, Function<String, List<String>> headerFiles) {
        this.text = text;
        ends = several ? ";," : ";";
        this.headerFiles = headerFiles;
    }

    static List<Value> read(String text, boolean several, Function<String, List<String>> headerFiles) {
        FormField field = new FormField(text, several, headerFiles);
        List<Value> values = new ArrayList<>();
        do {
            values.add(field.value());
        } while (field.take(","));
        return values;
    }

    private Value value() {
        String content = word();
        String type = null;
        String filename = null;
        String encoder = null;
        List<String> headers = new ArrayList<>();
        boolean inType = false;
        while (take(";")) {
            int start = at - 1;
            skipSpaces();
            boolean wasInType = inType;
            inType = false;
            if (!wasInType && take("type=")) {
                type = rest().strip();
                inType = true;
                if (!type.matches("[^/ ]+/.+")) {
                    throw Failure.usage("the type of a form field must be like text/plain");
                }
            } else if (take("filename=")) {
                filename = word();
            } else if (take("headers=")) {
                headers.addAll(take("@") || take("<") ? headerFiles.apply(word()) : List.of(word()));
            } else if (take("encoder=")) {
                encoder = word();
            } else if (wasInType) {
                at = start + 1;
                type += (";" + rest()).stripTrailing();
                inType = true;
            } else {
                skipped |= !word().isEmpty();
            }
        }
        return new Value(content, type, filename, encoder, headers, skipped);
    }

    /** One that begins with a double quote runs to the closing one, if there is one. */
    private String word() {
        skipSpaces();
        Matcher quoted = Pattern.compile("\"((?:[^\"\\\\]++|\\\\[\"\\\\]?)*+)\"")
                .matcher(text)
                .region(at, text.length());
        if (!quoted.lookingAt()) {
            return rest().stripTrailing();
        }
        at = quoted.end();
        skipped |= !rest().isBlank();
        return quoted.group(1).replaceAll("\\\\([\"\\\\])", "$1");
    }

    private String rest() {
        int start = at;
        while (at < text.length() && ends.indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return text.substring(start, at);
    }

    private void skipSpaces() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
    }

    private boolean take(String start) {
        boolean there = text.regionMatches(true, at, start, 0, start.length());
        at += there ? start.length() : 0;
        return there;
    }
}
