package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.RequestHeaderFieldsTooLargeException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.impl.io.HttpService;
import org.apache.hc.core5.http.io.HttpServerRequestHandler;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.HttpProcessorBuilder;
import org.apache.hc.core5.http.protocol.ResponseConnControl;
import org.apache.hc.core5.http.protocol.ResponseContent;
import outbox.body.Json;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.GroupCommit;
import outbox.intake.Intake;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Headers;
import outbox.request.Url;
import outbox.store.files.Folder;
import outbox.store.files.Spool;
import outbox.util.Failure;
import outbox.util.Limits;

/** Turns the requests on one connection into operations, and answers each once it is durable. */
final class SocketHandler {
    private static final String GROUP = "Outbox-Group";
    private static final String MALFORMED = "this is not a well-formed HTTP request";

    /** These describe the hop to us, or the answer that the client wants from us. */
    private static final String LOCAL =
            "host,connection,keep-alive,content-length,transfer-encoding,te,trailer,upgrade,expect,"
                    + "accept-encoding,proxy-authorization,proxy-connection,outbox-group,";

    private static final Http1Config BOUNDS = Http1Config.custom()
            .setMaxLineLength(Limits.HEADER_BYTES)
            .setMaxHeaderCount(100)
            .build();

    private final Folder folder;
    private final GroupCommit commits;
    private final Supplier<StoreConfig> config;
    private final Consumer<EnqueueResult.Stored> onStored;

    SocketHandler(Intake intake, Supplier<StoreConfig> config, Consumer<EnqueueResult.Stored> onStored) {
        folder = intake.folder();
        commits = new GroupCommit(intake, false);
        this.config = config;
        this.onStored = onStored;
    }

    void serve(ClientSocket client) throws IOException, HttpException {
        DefaultBHttpServerConnection connection =
                new DefaultBHttpServerConnection("http", BOUNDS, UTF_8.newDecoder(), null) {
                    @Override
                    public ClassicHttpRequest receiveRequestHeader() throws HttpException, IOException {
                        try {
                            return super.receiveRequestHeader();
                        } catch (IllegalArgumentException e) {
                            // How the library reports some malformed request lines.
                            throw new HttpException(MALFORMED, e);
                        }
                    }
                };
        connection.bind(client);
        HttpService service =
                new HttpService(
                        HttpProcessorBuilder.create()
                                .addAll(new ResponseContent(), new ResponseConnControl())
                                .build(),
                        (request, answer, context) -> handle(request, answer, client)) {
                    @Override
                    protected void handleException(HttpException e, ClassicHttpResponse response) {
                        boolean large = e instanceof RequestHeaderFieldsTooLargeException;
                        problem(
                                response,
                                large ? 431 : 400,
                                large ? "the headers are over the limit of 64 KiB or 100 lines" : MALFORMED);
                    }
                };
        while (connection.isOpen()) {
            service.handleRequest(connection, HttpCoreContext.create());
        }
    }

    private void handle(
            ClassicHttpRequest request, HttpServerRequestHandler.ResponseTrigger answer, ClientSocket client)
            throws IOException, HttpException {
        ClassicHttpResponse response = new BasicClassicHttpResponse(202);
        EnqueueResult.Stored stored = null;
        try (Spool spool = new Spool(folder)) {
            stored = store(request, answer, client, spool);
            setBody(response, Header.JSON, "\"id\":" + stored.id() + ",\"key\":" + Json.quote(stored.key()));
        } catch (Failure e) {
            problem(response, status(e.type()), e.sentence());
        } catch (MalformedChunkCodingException | MessageConstraintException e) {
            problem(response, 400, MALFORMED);
        }
        // After a refusal the rest of the body is not wanted, and the connection ends.
        request.setEntity(null);
        client.expectClient();
        try {
            answer.submitResponse(response);
        } finally {
            Optional.ofNullable(stored).ifPresent(onStored);
        }
    }

    private EnqueueResult.Stored store(
            ClassicHttpRequest request,
            HttpServerRequestHandler.ResponseTrigger answer,
            ClientSocket client,
            Spool spool)
            throws IOException, HttpException {
        StoreConfig current = config.get();
        EnqueueOptions options = options(request, current);
        HttpEntity entity = request.getEntity();
        if (entity != null) {
            if (entity.getContentLength() > Limits.BODY_BYTES) {
                throw Limits.bodyTooLarge();
            }
            if (value(request, "Expect").equalsIgnoreCase("100-continue")) {
                answer.sendInformation(new BasicClassicHttpResponse(100));
            }
            entity.getContent().transferTo(spool);
        }
        client.excuseClient();
        boolean json = spool.length() > 0
                && value(request, Header.CONTENT_TYPE).split(";", -1)[0].strip().equalsIgnoreCase(Header.JSON)
                && !request.containsHeader("Content-Encoding");
        List<EnqueueResult> result = new ArrayList<>();
        commits.add(
                options.with(json, null, null, null, false).draft(entity == null ? null : spool.body()), result::add);
        commits.commit(current);
        return result.get(0).orThrow(failure -> failure);
    }

    private static EnqueueOptions options(ClassicHttpRequest request, StoreConfig config) {
        String target = requireNonNullElse(request.getPath(), "/");
        int end = Math.min(1, target.length());
        while (end < target.length() && target.charAt(end) != '/' && target.charAt(end) != '?') {
            end++;
        }
        String kind = Url.decode(target.substring(Math.min(1, end), end));
        if (!config.kinds().containsKey(kind) && !config.outdated()) {
            throw new Failure(
                    Failure.Type.MISSING,
                    "the path must begin with a kind from " + Folder.CONFIG + ", and \"" + kind + "\" is not one");
        }
        String hop =
                LOCAL + value(request, "Connection").toLowerCase(Locale.ROOT).replace(" ", "");
        List<String> local = List.of(hop.split(",", -1));
        List<Header> headers = new ArrayList<>();
        for (NameValuePair given : request.getHeaders()) {
            if (!local.contains(given.getName().toLowerCase(Locale.ROOT))) {
                Header header = Header.of(given.getName(), given.getValue());
                headers.add(isCurlDefault(header) ? Header.implied(header.name(), header.value()) : header);
            }
        }
        return EnqueueOptions.of(
                config,
                kind,
                value(request, GROUP),
                new Content(request.getMethod(), target.substring(end), Headers.of(headers), null),
                null);
    }

    /** The client may never have chosen these, so the kind's config outranks them. */
    private static boolean isCurlDefault(Header header) {
        return header.is("User-Agent")
                || header.is("Accept")
                || (header.is(Header.CONTENT_TYPE)
                        && (header.value().equals(Header.FORM) || header.value().equals(Header.JSON)));
    }

    private static int status(Failure.Type type) {
        return switch (type) {
            case USAGE, DATA, BAD_URL, BAD_SCHEME -> 400;
            case PAUSED -> 403;
            case MISSING -> 404;
            case CONFLICT -> 409;
            case TOO_LARGE -> 413;
            case STORE, CONFIG -> 503;
            case FULL -> 507;
        };
    }

    private static void problem(ClassicHttpResponse response, int status, String detail) {
        response.setCode(status);
        response.setHeader("Connection", "close");
        String title = Json.quote(response.getReasonPhrase());
        setBody(
                response,
                "application/problem+json",
                "\"title\":" + title + ",\"status\":" + status + ",\"detail\":" + Json.quote(detail));
    }

    private static void setBody(ClassicHttpResponse response, String type, String fields) {
        response.setEntity(new ByteArrayEntity(("{" + fields + "}\n").getBytes(UTF_8), ContentType.create(type)));
    }

    private static String value(ClassicHttpRequest request, String name) {
        NameValuePair header = request.getFirstHeader(name);
        return header == null ? "" : header.getValue();
    }
}
