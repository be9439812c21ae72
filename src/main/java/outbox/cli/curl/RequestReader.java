package outbox.cli.curl;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.cli.args.Arguments;
import outbox.cli.session.Inputs;
import outbox.config.Endpoint;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.config.Upload;
import outbox.intake.EnqueueOptions;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.util.Durations;
import outbox.util.Failure;

/** From the {@link RequestFlags} and their inputs, with the meanings that they have in curl, to a request. */
public final class RequestReader {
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
    public RequestReader(Arguments arguments, CurlData data, CookieJar jar, boolean asCurl) {
        this.arguments = arguments;
        this.data = data;
        this.asCurl = asCurl;
        CurlOptions.check(arguments);
        RequestFlags.checkCombinations(arguments, asCurl);
        headers = new HeaderFlags(arguments, data, jar, asCurl);
        options = OptionFlags.read(arguments, data.host);
        shared = readShared();
        if ((RequestFlags.hasData(arguments) || arguments.has(RequestFlags.LINES))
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

    /** The body of a transfer. It may be stdin, so ask once. */
    public @Nullable Body body(Transfer transfer) {
        String upload = transfer.upload();
        if (upload == null) {
            return arguments.has(CurlOptions.GET) ? null : shared;
        }
        String file = isStdin(upload) ? Inputs.STDIN : upload;
        return arguments.has(RequestFlags.MOVE) ? data.movable(file) : data.file(file);
    }

    public EnqueueOptions parse(StoreConfig config, Transfer transfer, @Nullable Body body) {
        String upload = transfer.upload();
        String typed = transfer.url();
        String kind = RequestFlags.laneOf(arguments, typed).kind();
        String url = typed;
        Options named = options;
        if (upload != null && !isStdin(upload)) {
            Endpoint endpoint = config.of(kind).endpoint();
            if (endpoint.uploadsBy(Upload.Protocol.TUS)) {
                named = options.with(Options.Name.FILE_NAME, upload.substring(upload.lastIndexOf('/') + 1));
            } else {
                boolean kindNamesFolder = endpoint.uploadsBy(Upload.Protocol.S3) || endpoint.makesFolders();
                url = CurlUrls.withFileName(typed.isEmpty() && kindNamesFolder ? "/" : typed, upload, asCurl);
            }
        }
        if (arguments.has(CurlOptions.GET) && shared != null) {
            url = CurlUrls.withQuery(url, shared);
        }
        for (Body query : queries) {
            url = CurlUrls.withQuery(url, query);
        }
        Content content = new Content(
                RequestFlags.method(arguments, upload != null),
                url,
                headers.all(url, ofBody),
                ChainFlags.addTo(headers.withLogin(url, named), arguments, upload != null || isUntypedFile()),
                body);
        EnqueueOptions template = EnqueueOptions.of(
                        config,
                        arguments.has(RequestFlags.KIND)
                                ? arguments.text(RequestFlags.KIND)
                                : ChainFlags.inheritedKind(content, data.store),
                        arguments.text(RequestFlags.GROUP, ""),
                        asCurl ? framedAsCurl(content, upload) : content,
                        arguments.text(RequestFlags.KEY))
                .asJson(arguments.has(CurlOptions.JSON) && !asCurl)
                .withFields(
                        arguments.value(RequestFlags.KEY_FIELD, Json::pointer),
                        arguments.value(RequestFlags.GROUP_FIELD, Json::pointer))
                .withTtl(arguments.value(RequestFlags.TTL, Durations::parsePositive))
                .replacing(arguments.has(RequestFlags.REPLACE))
                .forced(arguments.has(RequestFlags.FORCE));
        if (arguments.has(RequestFlags.LINES) && template.key() != null) {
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
        return !arguments.has(RequestFlags.LINES)
                && arguments.all(CurlOptions.DATA_BINARY).stream()
                        .anyMatch(piece -> piece.value().startsWith("@"))
                && headers.given.stream().noneMatch(header -> header.is(Header.CONTENT_TYPE));
    }

    private @Nullable Body readShared() {
        if (arguments.has(CurlOptions.FORM, CurlOptions.FORM_STRING)) {
            return form();
        }
        return RequestFlags.hasData(arguments) && !arguments.has(RequestFlags.LINES)
                ? data.join(RequestFlags.pieces(arguments, asCurl))
                : null;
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

    private static CurlData.Piece pieceOfQuery(String value) {
        return value.startsWith("+")
                ? new CurlData.Piece(CurlData.Style.RAW, value.substring(1))
                : new CurlData.Piece(CurlData.Style.URL_ENCODED, value);
    }

    private static boolean isStdin(String file) {
        return file.equals("-") || file.equals(".");
    }
}
