package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.cli.args.Arguments;
import outbox.cli.args.Flag;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Url;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Limits;

/** The flags that describe a request, with the meanings that they have in curl. */
public final class RequestFlags {
    static final Flag METHOD = Flag.choice(
            "-X --request",
            "METHOD",
            "The method. Else GET, or POST with data, or PUT with -T.",
            "GET POST PUT PATCH DELETE");
    public static final Flag HEADER =
            Flag.valued("-H --header", "HEADER", "A header, as 'Name: value', or @FILE with one a line.");
    public static final Flag DATA = Flag.valued(
            "-d --data-ascii --data-binary --data",
            "DATA",
            "The body: text, @FILE, or @- for stdin. It is stored byte for byte.");
    public static final Flag DATA_RAW = Flag.valued("--data-raw", "TEXT", "As -d, with no meaning given to @.");
    public static final Flag JSON =
            Flag.valued("--json", "DATA", "As -d, checked to be JSON and sent as application/json.");
    static final Flag URL_ENCODED =
            Flag.valued("--data-urlencode", "DATA", "As -d, percent-encoded: text, name=text, @FILE or name@FILE.");
    static final Flag GET = Flag.plain("-G --get", "Put the data in the query, and use GET.");
    static final Flag FORM =
            Flag.valued("-F --form", "FIELD", "A multipart field: name=text, name=@FILE or name=<FILE.");
    static final Flag FORM_STRING = Flag.valued("--form-string", "FIELD", "As -F, with no meaning given to @, < or ;.");
    public static final Flag UPLOAD = Flag.valued("-T --upload-file", "FILE", "PUT this file, or stdin for -.");
    static final Flag USER = Flag.valued("-u --user", "USER:PASSWORD", "Basic authentication.");
    static final Flag AGENT = Flag.valued("-A --user-agent", "NAME", "The User-Agent.");
    static final Flag URL = Flag.valued("--url", "URL", "The URL, as an option.");
    static final Flag KIND =
            Flag.valued("--kind", "KIND", "Selects settings from outbox.toml. Else the URL's host and port.");
    static final Flag GROUP =
            Flag.valued("--group", "GROUP", "Order holds within a kind and group; other groups go in parallel.");
    static final Flag KEY =
            Flag.valued("--key", "KEY", "The idempotency key. A repeat prints the first id, and adds nothing.");
    static final Flag KEY_FIELD =
            Flag.valued("--key-field", "POINTER", "With --json: take the key from this field or JSON Pointer.");
    static final Flag GROUP_FIELD =
            Flag.valued("--group-field", "POINTER", "With --json: take the group from this field or JSON Pointer.");
    static final Flag TTL = Flag.valued("--ttl", "DURATION", "Park it as expired rather than send it later than this.");
    static final Flag REPLACE = Flag.plain("--replace", "Drop the lane's pending operations with this method and URL.");
    public static final Flag FORCE = Flag.plain("--force", "Store it even if the same was discarded under its key.");
    public static final Flag LINES =
            Flag.plain("--lines", "One operation per line of the data, or of stdin, stored as lines arrive.");

    private static final String IGNORED = "For curl's sake; changes nothing.";

    /** curl's flags that change nothing here. */
    private static final List<Flag> ACCEPTED = List.of(
            Flag.plain("-s --silent", IGNORED),
            Flag.plain("-S --show-error", IGNORED),
            Flag.plain("-L --location", "For curl's sake; redirects are never followed."),
            Flag.plain("-g --globoff", IGNORED),
            Flag.plain("--no-progress-meter", IGNORED),
            Flag.plain("--fail-with-body", IGNORED),
            Flag.valued("--retry", "N", IGNORED),
            Flag.valued("--retry-delay", "SECONDS", IGNORED),
            Flag.valued("--retry-max-time", "SECONDS", IGNORED),
            Flag.plain("--retry-all-errors", IGNORED),
            Flag.plain("--retry-connrefused", IGNORED));

    private final Arguments arguments;
    private final CurlData data;

    public RequestFlags(Arguments arguments, CurlData data) {
        this.arguments = arguments;
        this.data = data;
    }

    public static List<Flag> with(Flag... own) {
        List<Flag> flags = new ArrayList<>(List.of(
                METHOD,
                HEADER,
                DATA,
                DATA_RAW,
                JSON,
                URL_ENCODED,
                GET,
                FORM,
                FORM_STRING,
                UPLOAD,
                USER,
                AGENT,
                URL,
                KIND,
                GROUP,
                KEY,
                KEY_FIELD,
                GROUP_FIELD,
                TTL,
                REPLACE,
                FORCE));
        flags.addAll(List.of(own));
        flags.addAll(ACCEPTED);
        return flags;
    }

    /** {@code --lines --json} alone reads stdin. */
    public static boolean mayOmitValue(Flag flag, Arguments arguments) {
        return flag.equals(JSON) && arguments.has(LINES);
    }

    /** All but the body, which the caller passes to {@link EnqueueOptions#draft}. With --lines no data is read. */
    public record Parsed(EnqueueOptions options, @Nullable Body body) {}

    public Parsed parse(StoreConfig config) {
        checkCombinations();
        String url = url();
        List<Header> implied = new ArrayList<>();
        List<Header> headers = headers();
        String method = "POST";
        Body body = null;
        String upload = arguments.text(UPLOAD);
        if (upload != null) {
            method = "PUT";
            body = data.file(upload.equals(".") ? "-" : upload);
            url = withFileName(url, upload);
        } else if (arguments.has(FORM, FORM_STRING)) {
            body = form(headers);
        } else if (arguments.has(GET) || (pieces().isEmpty() && !arguments.has(LINES))) {
            method = "GET";
            url = pieces().isEmpty() ? url : withQuery(url, data.join(pieces()));
        } else {
            body = arguments.has(LINES) ? null : data.join(pieces());
            implied.add(Header.implied(Header.CONTENT_TYPE, arguments.has(JSON) ? Header.JSON : Header.FORM));
            if (arguments.has(JSON)) {
                implied.add(Header.implied("Accept", Header.JSON));
            }
        }
        String user = arguments.text(USER);
        if (user != null && !user.contains(":")) {
            throw Failure.usage("-u takes USER:PASSWORD; outbox never prompts");
        }
        if (user != null) {
            implied.add(Header.basic("Authorization", user));
        }
        String agent = arguments.text(AGENT);
        if (agent != null) {
            implied.add(Header.of("User-Agent", agent));
        }

        Content content = new Content(
                requireNonNullElse(arguments.text(METHOD), method),
                url,
                withoutRemovals(Headers.of(implied).with(headers)),
                body);
        EnqueueOptions template = EnqueueOptions.of(
                        config,
                        arguments.text(KIND),
                        requireNonNullElse(arguments.text(GROUP), ""),
                        content,
                        arguments.text(KEY))
                .with(
                        arguments.has(JSON),
                        arguments.value(KEY_FIELD, Json::pointer),
                        arguments.value(GROUP_FIELD, Json::pointer),
                        arguments.value(TTL, Durations::parsePositive),
                        arguments.has(REPLACE))
                .forced(arguments.has(FORCE));
        if (arguments.has(LINES) && template.key() != null) {
            throw Failure.usage("one key cannot serve every line; use --key-field");
        }
        return new Parsed(template, body);
    }

    public List<CurlData.Piece> pieces() {
        List<CurlData.Piece> pieces = new ArrayList<>();
        for (Arguments.Given given : arguments.all(DATA, DATA_RAW, JSON, URL_ENCODED)) {
            Flag flag = given.flag();
            CurlData.Style style = flag.equals(DATA)
                    ? CurlData.Style.PLAIN
                    : flag.equals(DATA_RAW)
                            ? CurlData.Style.RAW
                            : flag.equals(JSON) ? CurlData.Style.JSON : CurlData.Style.URL_ENCODED;
            pieces.add(new CurlData.Piece(style, given.value().equals(Flag.OMITTED) ? "@-" : given.value()));
        }
        return pieces;
    }

    /**
     * "Name:" asks for no such header, and comes back with an empty value, marked as implied. "Name;" is an empty one.
     */
    public List<Header> headers() {
        List<Header> headers = new ArrayList<>();
        for (Arguments.Given given : arguments.all(HEADER)) {
            for (String line :
                    given.value().startsWith("@") ? headerLines(given.value().substring(1)) : List.of(given.value())) {
                int colon = line.indexOf(':');
                if (colon < 0 && !line.endsWith(";")) {
                    throw Failure.data("a header has no colon; write it as 'Name: value'");
                }
                Header header = colon < 0
                        ? Header.of(line.substring(0, line.length() - 1), "")
                        : Header.of(line.substring(0, colon), line.substring(colon + 1));
                headers.add(colon >= 0 && header.value().isEmpty() ? Header.implied(header.name(), "") : header);
            }
        }
        return headers;
    }

    /** The transport adds these two unless it finds them empty. */
    private static Headers withoutRemovals(Headers headers) {
        List<Header> kept = headers.list();
        kept.removeIf(header -> header.implied()
                && header.value().isEmpty()
                && !header.is("User-Agent")
                && !header.is("Accept")
                && !header.is(Header.KEY));
        return Headers.of(kept);
    }

    private List<String> headerLines(String file) {
        Body text = data.file(file);
        if (text.length() > Limits.HEADER_BYTES) {
            throw Limits.headersTooLarge();
        }
        return Text.withoutBom(new String(text.bytes(), UTF_8))
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
    }

    private void checkCombinations() {
        arguments.exclude(UPLOAD, DATA, DATA_RAW, JSON, URL_ENCODED, FORM, FORM_STRING, GET, LINES);
        arguments.exclude(FORM, DATA, DATA_RAW, JSON, URL_ENCODED, GET, LINES);
        arguments.exclude(FORM_STRING, DATA, DATA_RAW, JSON, URL_ENCODED, GET, LINES);
        arguments.exclude(LINES, GET, URL_ENCODED);
        arguments.exclude(GET, JSON);
        arguments.exclude(GROUP, GROUP_FIELD);
        arguments.require(KEY_FIELD, JSON);
        arguments.require(GROUP_FIELD, JSON);
        if (arguments.all(UPLOAD).size() > 1) {
            throw Failure.usage("one operation uploads one file; call outbox once for each");
        }
        if (arguments.has(LINES) && pieces().size() > 1) {
            throw Failure.usage("--lines reads one file; join several with cat");
        }
    }

    private String url() {
        List<String> urls = new ArrayList<>(arguments.operands());
        for (Arguments.Given given : arguments.all(URL)) {
            urls.add(given.value());
        }
        if (urls.size() > 1) {
            throw Failure.usage("one operation has one URL, and " + urls.size() + " were given; is a quote missing?");
        }
        return urls.isEmpty() ? "" : urls.get(0);
    }

    private Body form(List<Header> headers) {
        CurlForm form = new CurlForm(data);
        for (Arguments.Given given : arguments.all(FORM, FORM_STRING)) {
            form.add(given.value(), given.flag().equals(FORM_STRING));
        }
        String boundary = form.boundary();
        Header given = Headers.of(headers).find(Header.CONTENT_TYPE);
        headers.removeIf(header -> header.is(Header.CONTENT_TYPE));
        headers.add(Header.of(
                Header.CONTENT_TYPE,
                (given == null || given.value().isEmpty() ? "multipart/form-data" : given.value()) + "; boundary="
                        + boundary));
        return form.body(boundary);
    }

    private static String withQuery(String url, Body query) {
        if (query.length() > Limits.URL_CHARS) {
            throw Limits.urlTooLong();
        }
        String base = url.split("#", -1)[0];
        String joint = !base.contains("?") ? "?" : base.endsWith("?") || base.endsWith("&") ? "" : "&";
        // In lower case, as curl 7 sends them.
        String added = Pattern.compile("%\\p{XDigit}{2}")
                .matcher(Text.withoutLineEnds(new String(query.bytes(), UTF_8)))
                .replaceAll(escape -> escape.group().toLowerCase(Locale.ROOT));
        return added.isEmpty() ? base : base + joint + added;
    }

    /** A URL that names no file takes the name of the one that is uploaded. */
    private static String withFileName(String url, String file) {
        int pathEnd = url.split("[?#]", -1)[0].length();
        boolean noPath = url.contains("://") && Url.authorityEnd(url) == pathEnd;
        if (file.equals("-") || file.equals(".") || !(noPath || url.startsWith("/", pathEnd - 1))) {
            return url;
        }
        String name = Url.encode(file.substring(file.lastIndexOf('/') + 1).getBytes(UTF_8));
        return url.substring(0, pathEnd) + (noPath ? "/" : "") + name + url.substring(pathEnd);
    }
}
