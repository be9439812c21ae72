package outbox.spool;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import outbox.request.Url;
import outbox.util.Failure;

/** The key {@code as}: what a file is called on the server. */
record NameTemplate(String text) {
    static final NameTemplate USUAL = new NameTemplate("{{path}}");

    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{(path|folder|name|time)}}");

    static NameTemplate parse(String text) {
        String sample = PLACEHOLDER.matcher(text).replaceAll("x");
        if (sample.contains("{{") || sample.contains("}}")) {
            throw Failure.data("may hold only the names {{path}}, {{folder}}, {{name}} and {{time}}");
        }
        String atTop = PLACEHOLDER.matcher(text.replace("{{folder}}", "")).replaceAll("x");
        if (Url.hasDots(toUrl(atTop))) {
            throw Failure.data("may not have . or .. as a folder, since files stay under the kind's url");
        }
        boolean lacksName = atTop.isEmpty() || atTop.endsWith("/");
        if (lacksName || List.of(sample.split("/", -1)).contains("")) {
            throw Failure.data("must be a relative path to a file, such as \"{{time}}-{{name}}\"");
        }
        return new NameTemplate(text);
    }

    /** {@code path} is relative to the spool. A placeholder within it stays text. */
    String fill(String path, Instant modified) {
        int slash = path.lastIndexOf('/');
        String filled = PLACEHOLDER.matcher(text).replaceAll(match -> {
            String value = switch (match.group(1)) {
                case "path" -> path;
                case "folder" -> path.substring(0, Math.max(slash, 0));
                case "name" -> path.substring(slash + 1);
                default -> time(modified);
            };
            return Matcher.quoteReplacement(value);
        });
        // A file at the top has an empty folder, which takes its slash with it.
        return Arrays.stream(filled.split("/", -1))
                .filter(segment -> !segment.isEmpty())
                .collect(Collectors.joining("/"));
    }

    /** A URL below the kind's, in which nothing of the name but its slashes has a meaning. */
    static String toUrl(String name) {
        StringBuilder url = new StringBuilder();
        for (String segment : name.split("/", -1)) {
            url.append('/').append(Url.encode(segment.getBytes(UTF_8)));
        }
        return url.toString();
    }

    /** It sorts by time, and has no colon, which some file systems and servers refuse. */
    private static String time(Instant modified) {
        return DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss.SSS'Z'", Locale.ROOT)
                .format(modified.atOffset(ZoneOffset.UTC));
    }
}
