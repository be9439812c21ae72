package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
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
import org.jspecify.annotations.Nullable;
import outbox.body.Json;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.GroupCommit;
import outbox.intake.Intake;
import outbox.model.Event;
import outbox.request.Header;
import outbox.store.files.Folder;
import outbox.store.files.Spool;
import outbox.util.Failure;
import outbox.util.Limits;

/** Turns the requests on one connection into operations, and answers each once it is durable. */
final class SocketHandler {
    private static final String MALFORMED = "this is not a well-formed HTTP request";

    private static final Http1Config BOUNDS = Http1Config.custom()
            .setMaxLineLength(Limits.HEADER_BYTES)
            .setMaxHeaderCount(100)
            .build();

    private final Folder folder;
    private final GroupCommit commits;
    private final Supplier<StoreConfig> config;
    private final Consumer<EnqueueResult.Stored> onStored;

    private final Consumer<Event.Refused> onRefused;
    private final boolean shared;

    /** On a {@code shared} socket the clients may not be the store's owner. */
    SocketHandler(
            Intake intake,
            Supplier<StoreConfig> config,
            Consumer<EnqueueResult.Stored> onStored,
            Consumer<Event.Refused> onRefused,
            boolean shared) {
        this.onRefused = onRefused;
        this.shared = shared;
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
        StoreConfig current = config.get();
        try (Spool spool = Spool.forBody(folder, current.maxSize())) {
            stored = store(request, answer, client, current, spool);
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
            StoreConfig current,
            Spool spool)
            throws IOException, HttpException {
        EnqueueOptions options = SocketRequest.options(request, current, shared);
        HttpEntity entity = request.getEntity();
        if (entity != null) {
            try {
                receiveBody(request, answer, current, spool);
            } catch (Failure noRoom) {
                // Intake logs its own refusals, but never sees this one.
                client.excuseClient();
                onRefused.accept(new Event.Refused(SocketRequest.kind(request), noRoom));
                throw noRoom;
            }
        }
        client.excuseClient();
        boolean json = spool.length() > 0
                && SocketRequest.value(request, Header.CONTENT_TYPE)
                        .split(";", -1)[0]
                        .strip()
                        .equalsIgnoreCase(Header.JSON)
                && !request.containsHeader("Content-Encoding");
        List<EnqueueResult> result = new ArrayList<>();
        commits.add(
                options.asJson(json).draft(entity == null ? null : spool.body()).from(sender(client)), result::add);
        commits.commit(current);
        return result.get(0).orThrow(failure -> failure);
    }

    private static void receiveBody(
            ClassicHttpRequest request,
            HttpServerRequestHandler.ResponseTrigger answer,
            StoreConfig current,
            Spool spool)
            throws IOException, HttpException {
        HttpEntity entity = request.getEntity();
        if (entity.getContentLength() > current.maxSize()) {
            throw new Failure(
                    Failure.Type.TOO_LARGE,
                    Limits.pastMaxSize("the store", current.maxSize()).sentence());
        }
        if (SocketRequest.value(request, "Expect").equalsIgnoreCase("100-continue")) {
            answer.sendInformation(new BasicClassicHttpResponse(100));
        }
        entity.getContent().transferTo(spool);
    }

    /** Null for those who could open the store itself. */
    private @Nullable String sender(ClientSocket client) throws IOException {
        UserPrincipal user = shared ? client.user() : null;
        return user == null || user.getName().equals("root") || user.equals(Files.getOwner(folder.path()))
                ? null
                : user.getName();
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
}
