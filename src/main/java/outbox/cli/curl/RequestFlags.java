package outbox.cli.curl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.time.Duration;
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
import outbox.cli.session.Inputs;
import outbox.config.Endpoint;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.config.Upload;
import outbox.intake.EnqueueOptions;
import outbox.model.Lane;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Limits;

/** From the flags that describe a request, with the meanings that they have in curl, to that request. */
public final class RequestFlags {
    public static final Flag KIND =
            Flag.valued("--kind", "KIND", "Selects settings from outbox.toml. Else the URL's host and port.");
    static final Flag GROUP =
            Flag.valued("--group", "GROUP", "Order holds within a kind and group; other groups go in parallel.");
    static final Flag TTL = Flag.valued("--ttl", "DURATION", "Park it as expired rather than send it later than this.");
    static final Flag REPLACE = Flag.plain("--replace", "Drop the lane's pending operations with this method and URL.");
    public static final Flag FORCE = Flag.plain("--force", "Store it even if the same was discarded under its key.");
    public static final Flag MOVE = Flag.plain("--move", "With -T: take the file from its place once it is stored.");
    static final Flag KEY =
            Flag.valued("--key", "KEY", "The idempotency key. A repeat prints the first id, and adds nothing.");
    static final Flag KEY_FIELD =
            Flag.valued("--key-field", "POINTER", "With --json: take the key from this field or JSON Pointer.");
    static final Flag GROUP_FIELD =
            Flag.valued("--group-field", "POINTER", "With --json: take the group from this field or JSON Pointer.");
    public static final Flag LINES =
            Flag.plain("--lines", "One operation per line of the data, or of stdin, stored as lines arrive.");

    private static final Flag[] DATA = {
        CurlOptions.DATA, CurlOptions.DATA_BINARY, CurlOptions.DATA_RAW, CurlOptions.JSON, CurlOptions.URL_ENCODED
    };

    /** All but the body, which the caller passes to {@link EnqueueOptions#draft}. With --lines no data is read. */
    public record Parsed(EnqueueOptions options, @Nullable Body body) {}

    private final Arguments arguments;
    private final CurlData data;
    private final boolean asCurl;
    private final HeaderFlags headers;
    private final Options options;

    /** Of the data or the form. They are read once, whatever the number of URLs. */
    private final @Nullable Body shared;

    private final List<Header> ofBody = new ArrayList<>();

    /** Of each {@code --url-query}. They too are read once, since a file may be a pipe. */
    private final List<Body> queries = new ArrayList<>();

    /** With {@code asCurl}, it does as curl does even where that is not what the user meant. */
    public RequestFlags(Arguments arguments, CurlData data, CookieJar jar, boolean asCurl) {
        this.arguments = arguments;
        this.data = data;
        this.asCurl = asCurl;
        CurlOptions.check(arguments);
        checkCombinations();
        headers = new HeaderFlags(arguments, data, jar, asCurl);
        options = OptionFlags.read(arguments, data.host);
        shared = readShared();
        if ((arguments.has(DATA) || arguments.has(LINES))
                && (!arguments.has(CurlOptions.GET) || arguments.has(CurlOptions.JSON))) {
            ofBody.add(
                    Header.implied(Header.CONTENT_TYPE, arguments.has(CurlOptions.JSON) ? Header.JSON : Header.FORM));
        }
        if (arguments.has(CurlOptions.JSON)) {
            ofBody.add(Header.implied("Accept", Header.JSON));
        }
        for (Arguments.Given query : arguments.all(CurlOptions.URL_QUERY)) {
            queries.add(data.join(List.of(pieceOfQuery(query.value()))));
        }
    }

    /** Ours, then {@code own}, and then curl's. */
    public static List<Flag> with(CurlOptions.Scope scope, Flag... own) {
        List<Flag> flags =
                new ArrayList<>(List.of(KIND, GROUP, TTL, REPLACE, FORCE, MOVE, ChainFlags.AFTER, ChainFlags.BIND));
        flags.addAll(scope == CurlOptions.Scope.CURL ? List.of() : List.of(KEY, KEY_FIELD, GROUP_FIELD));
        flags.addAll(List.of(own));
        flags.addAll(CurlOptions.upTo(scope));
        return flags;
    }

    public static String method(Arguments arguments, boolean uploads) {
        if (arguments.has(CurlOptions.METHOD)) {
            return requireNonNull(arguments.text(CurlOptions.METHOD));
        }
        if (uploads) {
            return "PUT";
        }
        boolean posts = arguments.has(DATA) || arguments.has(LINES, CurlOptions.FORM, CurlOptions.FORM_STRING);
        if (posts && !arguments.has(CurlOptions.GET)) {
            return "POST";
        }
        return arguments.has(CurlOptions.HEAD) ? "HEAD" : "GET";
    }

    /** As typed. A kind's own URL is an empty one. */
    public static List<String> urls(Arguments arguments) {
        List<String> urls = new ArrayList<>();
        for (Arguments.Given url : arguments.all(CurlOptions.URL)) {
            urls.add(url.value());
        }
        return urls.isEmpty() ? List.of("") : urls;
    }

    /** The lane that the flags and a URL name, found without reading any input. */
    public static Lane laneOf(Arguments arguments, String url) {
        return new Lane(
                arguments.has(KIND) ? requireNonNull(arguments.text(KIND)) : hostKind(url, arguments),
                arguments.text(GROUP, ""));
    }

    private static String hostKind(String url, Arguments arguments) {
        return Url.isRelative(url)
                ? ""
                : Url.parse(Transfer.withScheme(url, arguments)).authority();
    }

    /** Whether it waits for other operations, and so can only be stored. */
    public static boolean follows(Arguments arguments) {
        return arguments.has(ChainFlags.AFTER, ChainFlags.BIND);
    }

    public static boolean hasData(Arguments arguments) {
        return arguments.has(DATA);
    }

    /** {@code --lines --json} alone reads stdin. */
    public static boolean mayOmitValue(Flag flag, Arguments arguments) {
        return flag.equals(CurlOptions.JSON) && arguments.has(LINES);
    }

    public static List<CurlData.Piece> pieces(Arguments arguments, boolean asCurl) {
        List<CurlData.Piece> pieces = new ArrayList<>();
        for (Arguments.Given given : arguments.all(DATA)) {
            CurlData.Style style = styleOf(given.flag(), asCurl);
            pieces.add(new CurlData.Piece(style, given.value().equals(Flag.OMITTED) ? "@-" : given.value()));
        }
        return pieces;
    }

    private static CurlData.Style styleOf(Flag flag, boolean asCurl) {
        if (flag.equals(CurlOptions.DATA_RAW)) {
            return CurlData.Style.RAW;
        }
        if (flag.equals(CurlOptions.JSON)) {
            return CurlData.Style.JSON;
        }
        if (flag.equals(CurlOptions.URL_ENCODED)) {
            return CurlData.Style.URL_ENCODED;
        }
        return flag.equals(CurlOptions.DATA) && asCurl ? CurlData.Style.STRIPPED : CurlData.Style.PLAIN;
    }

    /** The body of a transfer. It may be stdin, so ask once. */
    public @Nullable Body body(Transfer transfer) {
        String upload = transfer.upload();
        if (upload == null) {
            return arguments.has(CurlOptions.GET) ? null : shared;
        }
        String file = isStdin(upload) ? Inputs.STDIN : upload;
        return arguments.has(MOVE) ? data.movable(file) : data.file(file);
    }

    public EnqueueOptions parse(StoreConfig config, Transfer transfer, @Nullable Body body) {
        String upload = transfer.upload();
        String typed = transfer.url();
        String kind = laneOf(arguments, typed).kind();
        String url = typed;
        Options named = options;
        if (upload != null && !isStdin(upload)) {
            Endpoint endpoint = config.of(kind).endpoint();
            if (endpoint.uploadsBy(Upload.Protocol.TUS)) {
                named = options.with(Options.Name.FILE_NAME, upload.substring(upload.lastIndexOf('/') + 1));
            } else {
                boolean kindNamesFolder = endpoint.uploadsBy(Upload.Protocol.S3) || endpoint.makesFolders();
                url = withFileName(typed.isEmpty() && kindNamesFolder ? "/" : typed, upload);
            }
        }
        if (arguments.has(CurlOptions.GET) && shared != null) {
            url = withQuery(url, shared);
        }
        for (Body query : queries) {
            url = withQuery(url, query);
        }
        Content content = new Content(
                method(arguments, upload != null),
                url,
                headers.all(url, ofBody),
                ChainFlags.addTo(headers.withLogin(url, named), arguments, upload != null || isUntypedFile()),
                body);
        EnqueueOptions template = EnqueueOptions.of(
                        config,
                        arguments.has(KIND) ? arguments.text(KIND) : ChainFlags.inheritedKind(content, data.store),
                        arguments.text(GROUP, ""),
                        asCurl ? framedAsCurl(content, upload) : content,
                        arguments.text(KEY))
                .asJson(arguments.has(CurlOptions.JSON) && !asCurl)
                .withFields(arguments.value(KEY_FIELD, Json::pointer), arguments.value(GROUP_FIELD, Json::pointer))
                .withTtl(arguments.value(TTL, Durations::parsePositive))
                .replacing(arguments.has(REPLACE))
                .forced(arguments.has(FORCE));
        if (arguments.has(LINES) && template.key() != null) {
            throw Failure.usage("one key cannot serve every line; use --key-field");
        }
        return template;
    }

    /** For the commands that take one URL. */
    public Parsed parse(StoreConfig config) {
        Transfer transfer = Transfer.only(arguments);
        Body body = body(transfer);
        return new Parsed(parse(config, transfer, body), body);
    }

    /** curl sends stdin in chunks and no length without a body, and lets the server take as long as -m allows. */
    private Content framedAsCurl(Content content, @Nullable String upload) {
        Header coding = content.headers().find("Transfer-Encoding");
        boolean asked = coding != null && coding.value().equalsIgnoreCase("chunked");
        boolean refused = headers.given.stream().anyMatch(Header::frames) && !asked;
        Options framed = content.options();
        if (content.body() == null && !List.of("GET", "HEAD").contains(content.method()) && !refused) {
            framed = framed.with(Options.Name.NO_LENGTH, "");
        } else if (content.body() != null
                && !options.has(Options.Name.HTTP_1_0)
                && (asked || (upload != null && isStdin(upload) && !refused))) {
            framed = framed.with(Options.Name.CHUNKED, "");
        }
        Duration time = arguments.value(CurlOptions.MAX_TIME, Durations::parse, Duration.ZERO);
        if (time.compareTo(RetryPolicy.DEFAULT.timeout()) > 0) {
            framed = framed.with(Options.Name.TIMEOUT_MS, String.valueOf(time.toMillis()));
        }
        return new Content(
                content.method(),
                content.url(),
                asked ? content.headers().without("Transfer-Encoding") : content.headers(),
                framed,
                content.body());
    }

    /** It has the type of a form only for want of another. */
    private boolean isUntypedFile() {
        return !arguments.has(LINES)
                && arguments.all(CurlOptions.DATA_BINARY).stream()
                        .anyMatch(piece -> piece.value().startsWith("@"))
                && headers.given.stream().noneMatch(header -> header.is(Header.CONTENT_TYPE));
    }

    private void checkCombinations() {
        for (Flag other : List.of(CurlOptions.UPLOAD, CurlOptions.FORM, CurlOptions.FORM_STRING)) {
            arguments.exclude(other, DATA);
            arguments.exclude(other, CurlOptions.GET, CurlOptions.HEAD, LINES);
        }
        arguments.exclude(CurlOptions.UPLOAD, CurlOptions.FORM, CurlOptions.FORM_STRING);
        arguments.exclude(LINES, CurlOptions.GET, CurlOptions.HEAD, CurlOptions.URL_ENCODED);
        if (!arguments.has(CurlOptions.GET)) {
            arguments.exclude(CurlOptions.HEAD, DATA);
        } else if (!asCurl) {
            arguments.exclude(CurlOptions.GET, CurlOptions.JSON);
        }
        if (asCurl) {
            arguments.exclude(CurlOptions.FAIL, CurlOptions.FAIL_WITH_BODY);
        }
        arguments.require(MOVE, CurlOptions.UPLOAD);
        arguments.exclude(GROUP, GROUP_FIELD);
        arguments.require(KEY_FIELD, CurlOptions.JSON);
        arguments.require(GROUP_FIELD, CurlOptions.JSON);
        if (arguments.has(LINES) && arguments.all(DATA).size() > 1) {
            throw Failure.usage("--lines reads one file; join several with cat");
        }
    }

    private @Nullable Body readShared() {
        if (arguments.has(CurlOptions.FORM, CurlOptions.FORM_STRING)) {
            return form();
        }
        return arguments.has(DATA) && !arguments.has(LINES) ? data.join(pieces(arguments, asCurl)) : null;
    }

    private Body form() {
        Header given = Headers.of(headers.given).find(Header.CONTENT_TYPE);
        CurlForm form = new CurlForm(
                data,
                given == null || given.value().isEmpty() ? CurlForm.TYPE : given.value(),
                asCurl,
                arguments.has(CurlOptions.FORM_ESCAPE));
        for (Arguments.Given field : arguments.all(CurlOptions.FORM, CurlOptions.FORM_STRING)) {
            form.add(field.value(), field.flag().equals(CurlOptions.FORM_STRING));
        }
        CurlForm.Multipart whole = form.finish();
        headers.given.removeIf(header -> header.is(Header.CONTENT_TYPE));
        headers.given.add(Header.of(Header.CONTENT_TYPE, whole.type()));
        return whole.body();
    }

    /** As curl 7 sends them. */
    private static String withLowerEscapes(String text) {
        return Pattern.compile("%\\p{XDigit}{2}")
                .matcher(text)
                .replaceAll(escape -> escape.group().toLowerCase(Locale.ROOT));
    }

    private static CurlData.Piece pieceOfQuery(String value) {
        return value.startsWith("+")
                ? new CurlData.Piece(CurlData.Style.RAW, value.substring(1))
                : new CurlData.Piece(CurlData.Style.URL_ENCODED, value);
    }

    private static boolean isStdin(String file) {
        return file.equals("-") || file.equals(".");
    }

    private static String withQuery(String url, Body query) {
        if (query.length() > Limits.URL_CHARS) {
            throw Limits.urlTooLong();
        }
        String base = url.split("#", -1)[0];
        String added = withLowerEscapes(Text.withoutLineEnds(Text.of(query.bytes())));
        if (added.isEmpty()) {
            return base;
        }
        if (!base.contains("?")) {
            return base + "?" + added;
        }
        return base.endsWith("?") || base.endsWith("&") ? base + added : base + "&" + added;
    }

    /** A URL that names no file takes the name of the one that is uploaded. */
    private String withFileName(String url, String file) {
        int pathEnd = Url.withoutQuery(url).length();
        boolean noPath = url.contains("://") && Url.authorityEnd(url) == pathEnd;
        if (!(noPath || url.startsWith("/", pathEnd - 1))) {
            return url;
        }
        String name = Url.encode(file.substring(file.lastIndexOf('/') + 1).getBytes(UTF_8));
        name = asCurl ? withLowerEscapes(name) : name;
        return url.substring(0, pathEnd) + (noPath ? "/" : "") + name + url.substring(pathEnd);
    }
}
