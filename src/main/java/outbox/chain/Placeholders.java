package outbox.chain;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import outbox.body.Body;
import outbox.body.Text;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Failure;

/**
 * Puts a chain's values in place of their {{names}}, each encoded for where it stands. A server's text never changes
 * the shape of a request, and a whole URL on another origin is marked for the transport to check.
 */
public final class Placeholders {
    private static final Pattern BOUNDARY = Pattern.compile("(?i)^multipart/.*;\\s*boundary=\"?([^\";]{1,70})");
    /** Scripts often send JSON with -d, and so under the type of a form. */
    private static final Pattern JSON_START = Pattern.compile("\\s*(\\{\\s*\"|\\[)");

    private static final int PEEKED_BYTES = 4096;

    private record Edit(long from, long to, String text) {}

    private final Map<String, Link> links = new HashMap<>();
    private final Set<String> unused = new TreeSet<>();

    /** A whole URL was filled in, on another origin than the one that gave it. */
    private boolean foreign;

    private final Pattern plain;

    /** As --data-urlencode leaves them, too. */
    private final Pattern escaped;

    private Placeholders(Chain chain) {
        chain.links().forEach(link -> links.put(link.name(), link));
        unused.addAll(links.keySet());
        String names = links.keySet().stream().map(Pattern::quote).collect(Collectors.joining("|", "(?:", ")"));
        plain = Pattern.compile("\\{\\{" + names + "}}");
        escaped = Pattern.compile(plain + "|(?i:%7b%7b)" + names + "(?i:%7d%7d)");
    }

    /**
     * The request without its chain, whose links must no longer be open. The body is the same instance unless it
     * changed.
     *
     * @param json the body was checked to be JSON
     */
    public static Content fill(Content content, Chain chain, boolean json) {
        return chain.links().isEmpty()
                ? content.with(Chain.removeFrom(content.options()))
                : new Placeholders(chain).fill(content, json);
    }

    /** The URL alone, if all of its values have come and it would not be filled twice; otherwise as it is. */
    public static String earlyUrl(String url, Chain chain) {
        Placeholders names =
                new Placeholders(chain.with(link -> link.name().isEmpty() ? null : new Link.Missing(link.name(), "")));
        try {
            String filled = names.links.isEmpty() ? url : names.anyUrl(url);
            return names.foreign || names.escaped.matcher(filled).find() ? url : filled;
        } catch (Failure notYet) {
            return url;
        }
    }

    /** The bound names that stand nowhere that is filled in. */
    public static Set<String> unused(Content content, boolean json) {
        Placeholders names = new Placeholders(Chain.of(content.options())
                .with(link -> link.name().isEmpty() ? null : new Link.Value(link.name(), "1", "http://any/")));
        try {
            if (!names.links.isEmpty()) {
                names.fill(content, json);
            }
        } catch (Failure unfit) {
            return Set.of();
        }
        return names.unused;
    }

    private Content fill(Content content, boolean json) {
        String url = anyUrl(content.url());
        Headers headers =
                Headers.of(content.headers().list().stream().map(this::header).toList());
        Options options = Chain.removeFrom(content.options());
        if (foreign) {
            options = options.with(Options.Name.FOREIGN_URL, "");
        }
        Body body = content.body();
        if (body != null && !content.options().has(Options.Name.VERBATIM)) {
            body = body(body, json ? Header.JSON : typeOf(content));
        }
        return new Content(content.method(), url, headers, options, body);
    }

    private static String typeOf(Content content) {
        Header type = content.headers().find(Header.CONTENT_TYPE);
        return type == null ? "" : type.value();
    }

    private String anyUrl(String url) {
        return plain.matcher(url).matches() ? wholeUrl(url) : url(url);
    }

    private String wholeUrl(String placeholder) {
        Link.Value value = value(placeholder);
        try {
            Url base = value.base().isEmpty() ? null : Url.parse(value.base());
            Url url = base == null ? Url.parse(value.plain()) : base.resolve(value.plain());
            if (url.userInfo() == null
                    && !value.plain().isEmpty()
                    && !url.target().contains(Secrets.MASK)) {
                foreign = base == null || !url.origin().equals(base.origin());
                return url.text();
            }
        } catch (Failure noUrl) {
            // Refused below.
        }
        throw unfit(placeholder, "a URL");
    }

    private String url(String url) {
        int start = Url.isRelative(url) ? 0 : Url.authorityEnd(url);
        int query = start + Url.withoutQuery(url.substring(start)).length();
        StringJoiner path = new StringJoiner("/");
        for (String segment : url.substring(start, query).split("/", -1)) {
            String filled = replace(segment, escaped, this::inUrl);

            if (!filled.equals(segment) && Url.hasDots(filled)) {
                throw unfit(
                        escaped.matcher(segment)
                                .results()
                                .findFirst()
                                .orElseThrow()
                                .group(),
                        "a segment of a path");
            }
            path.add(filled);
        }
        String whole = url.substring(0, start) + path + replace(url.substring(query), escaped, this::inUrl);
        // This refuses a URL that its values have made too long.
        Url.originOf(whole);
        return whole;
    }

    private String inUrl(String placeholder) {
        if (value(placeholder).plain().isEmpty()) {
            throw unfit(placeholder, "a part of a URL");
        }
        return percentEncoded(placeholder);
    }

    private Header header(Header header) {
        String filled = replace(header.value(), plain, placeholder -> {
            String text = value(placeholder).plain();
            if (text.isBlank()
                    || !Header.isSendable(text)
                    || header.is("Host")
                    || (header.is("Cookie") && text.contains(";"))) {
                throw unfit(placeholder, "a part of the header " + header.name());
            }
            return text;
        });
        return new Header(header.name(), filled, header.implied());
    }

    /** Only JSON and forms are filled in. A body of any other type is taken for a file, and stays as it is. */
    private Body body(Body body, String type) {
        Matcher boundary = BOUNDARY.matcher(type);

        List<Edit> edits = new ArrayList<>();
        if (boundary.find()) {
            inParts(body, "--" + boundary.group(1), edits);
        } else if (isJson(body, type)) {
            inJson(body, 0, edits);
        } else if (isForm(type)) {
            body.find(escaped).forEach((at, name) -> edits.add(new Edit(at, at + name.length(), percentEncoded(name))));
        }
        List<Body> pieces = new ArrayList<>();
        long done = 0;
        for (Edit edit : edits) {
            pieces.addAll(List.of(body.slice(done, edit.from), Body.of(edit.text)));
            done = edit.to;
        }
        pieces.add(body.slice(done, body.length()));
        return edits.isEmpty() ? body : Body.join(pieces);
    }

    private static boolean isForm(String type) {
        return type.toLowerCase(Locale.ROOT).startsWith(Header.FORM);
    }

    private static boolean isJson(Body body, String type) {
        if (isForm(type) || type.isEmpty()) {
            return JSON_START.matcher(peek(body, 0)).lookingAt();
        }
        return type.toLowerCase(Locale.ROOT).contains("json");
    }

    private void inParts(Body body, String delimiter, List<Edit> edits) {
        long start = 0;
        for (long end : body.find(Pattern.compile(delimiter, Pattern.LITERAL)).keySet()) {
            String head =
                    peek(body.slice(start, end), 0).split("\r\n\r\n", 2)[0].toLowerCase(Locale.ROOT);
            long offset = Math.min(end, start + head.length());
            if (head.matches("(?s).*(filename\\*?=|content-transfer-encoding:|content-type: *multipart).*")) {
                start = end;
                continue;
            }
            int before = edits.size();
            if (head.matches("(?s).*content-type:[^\r]*json.*")) {
                inJson(body.slice(offset, end), offset, edits);
            } else {
                body.slice(offset, end)
                        .find(plain)
                        .forEach((at, name) -> edits.add(new Edit(
                                offset + at,
                                offset + at + name.length(),
                                value(name).plain())));
            }
            if (edits.subList(before, edits.size()).stream()
                    .anyMatch(edit -> edit.text.contains(delimiter.substring(2)))) {
                throw Failure.data("a value holds the boundary of the form that it was to go into");
            }
            start = end;
        }
    }

    /** {@code offset} is where {@code body} begins in the whole body. */
    private void inJson(Body body, long offset, List<Edit> edits) {
        NavigableMap<Long, String> found = body.find(plain);
        try (InputStream in = new BufferedInputStream(body.open())) {
            JsonStrings strings = new JsonStrings(in);
            for (Map.Entry<Long, String> spot : found.entrySet()) {
                long from = spot.getKey();
                long to = from + spot.getValue().length();
                String json = value(spot.getValue()).json();
                OptionalLong quote = strings.openAt(from);
                if (quote.isEmpty()) {
                    edits.add(new Edit(offset + from, offset + to, json));
                } else if (quote.getAsLong() == from - 1 && endsAValue(body, to)) {
                    // The name is the whole string, so a number or a boolean takes the place of the quotes too.
                    edits.add(new Edit(offset + from - 1, offset + to + 1, json));
                } else {
                    edits.add(new Edit(offset + from, offset + to, withoutQuotes(json)));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether a string ends at this position, and is not the name of a member, which must stay a string. */
    private static boolean endsAValue(Body body, long position) {
        return peek(body, position).matches("(?s)\"(?!\\s*:).*");
    }

    private static String withoutQuotes(String json) {
        return json.startsWith("\"") ? json.substring(1, json.length() - 1) : json;
    }

    private String percentEncoded(String placeholder) {
        return Url.encode(value(placeholder).plain().getBytes(UTF_8));
    }

    private Link.Value value(String placeholder) {
        String name = name(placeholder);
        unused.remove(name);
        if (links.get(name) instanceof Link.Missing missing) {
            throw Failure.data("there is no value for {{" + name + "}}: " + missing.why());
        }
        return (Link.Value) requireNonNull(links.get(name));
    }

    private Failure unfit(String placeholder, String place) {
        return Failure.data("{{" + name(placeholder) + "}} is "
                + Text.shorten(Secrets.maskUrlsIn(value(placeholder).json()), 100) + ", which cannot be " + place);
    }

    private static String name(String placeholder) {
        int brace = placeholder.startsWith("%") ? "%7b%7b".length() : "{{".length();
        return placeholder.substring(brace, placeholder.length() - brace);
    }

    private static String replace(String text, Pattern names, UnaryOperator<String> encoder) {
        return names.matcher(text).replaceAll(name -> Matcher.quoteReplacement(encoder.apply(name.group())));
    }

    private static String peek(Body body, long from) {
        return new String(
                body.slice(from, Math.min(body.length(), from + PEEKED_BYTES)).bytes(), ISO_8859_1);
    }
}
