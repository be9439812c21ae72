package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.RequestHeaderFieldsTooLargeException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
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

    /** These describe the hop to us, or the answer that the client wants from us. */
    private static final List<String> LOCAL = List.of(
            "host",
            "connection",
            "keep-alive",
            "content-length",
            "transfer-encoding",
            "te",
            "trailer",
            "upgrade",
            "expect",
            "accept-encoding",
            "proxy-authorization",
            "proxy-connection",
            "outbox-group");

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
        commits = new GroupCommit(intake);
        this.config = config;
        this.onStored = onStored;
    }

    void serve(ClientSocket client) throws IOException {
        DefaultBHttpServerConnection connection =
                new DefaultBHttpServerConnection("http", BOUNDS, UTF_8.newDecoder(), null);
        connection.bind(client);
        boolean open = true;
        while (open) {
            ClassicHttpResponse response;
            EnqueueResult.Stored stored = null;
            // After a refusal the body may be unread, so the connection ends.
            open = false;
            try (Spool spool = new Spool(folder)) {
                ClassicHttpRequest request = connection.receiveRequestHeader();
                if (request == null) {
                    return;
                }
                stored = store(request, connection, client, spool);
                open = !HttpVersion.HTTP_1_0.equals(request.getVersion())
                        && !value(request, "Connection")
                                .toLowerCase(Locale.ROOT)
                                .contains("close");
                response = response(
                        202, Header.JSON, "{\"id\":" + stored.id() + ",\"key\":" + Json.quote(stored.key()) + "}");
            } catch (Failure e) {
                response = problem(status(e.type()), e.sentence());
            } catch (RequestHeaderFieldsTooLargeException | MessageConstraintException e) {
                response = problem(431, "the headers are over the limit of 64 KiB or 100 lines");
            } catch (HttpException | MalformedChunkCodingException | CharacterCodingException e) {
                response = problem(400, "this is not a well-formed HTTP request");
            }
            try {
                client.expectClient();
                if (!open) {
                    response.setHeader("Connection", "close");
                }
                send(connection, response);
            } finally {
                if (stored != null) {
                    onStored.accept(stored);
                }
            }
        }
        // A client that is still sending would get a reset in place of the answer.
        client.drain();
    }

    private EnqueueResult.Stored store(
            ClassicHttpRequest request, DefaultBHttpServerConnection connection, ClientSocket client, Spool spool)
            throws IOException, HttpException {
        StoreConfig current = config.get();
        EnqueueOptions template = template(request, current);
        connection.receiveRequestEntity(request);
        HttpEntity entity = request.getEntity();
        if (entity != null) {
            if (entity.getContentLength() > Limits.BODY_BYTES) {
                throw Limits.bodyTooLarge();
            }
            if (value(request, "Expect").equalsIgnoreCase("100-continue")) {
                send(connection, new BasicClassicHttpResponse(100));
            }
            entity.getContent().transferTo(spool);
        }
        client.excuseClient();
        boolean json = spool.length() > 0
                && value(request, Header.CONTENT_TYPE).split(";", -1)[0].strip().equalsIgnoreCase(Header.JSON)
                && !request.containsHeader("Content-Encoding");
        EnqueueResult verdict = commits.admit(
                template.with(json, null, null, null, false, null).draft(entity == null ? null : spool.body()),
                current);
        if (verdict instanceof EnqueueResult.Refused refused) {
            throw refused.failure();
        }
        return (EnqueueResult.Stored) verdict;
    }

    private static EnqueueOptions template(ClassicHttpRequest request, StoreConfig config) {
        String target = requireNonNullElse(request.getPath(), "/");
        int end = Math.min(1, target.length());
        while (end < target.length() && target.charAt(end) != '/' && target.charAt(end) != '?') {
            end++;
        }
        String kind = Url.decode(target.substring(Math.min(1, end), end));
        if (!config.kinds().containsKey(kind)) {
            throw new Failure(
                    Failure.Type.MISSING,
                    "the path must begin with a kind from " + Folder.CONFIG + ", and \"" + kind + "\" is not one");
        }
        List<String> local = new ArrayList<>(LOCAL);
        local.addAll(Arrays.asList(value(request, "Connection")
                .toLowerCase(Locale.ROOT)
                .replace(" ", "")
                .split(",", -1)));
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
            case USAGE, DATA -> 400;
            case PAUSED -> 403;
            case MISSING -> 404;
            case CONFLICT -> 409;
            case TOO_LARGE -> 413;
            case STORE, CONFIG -> 503;
            case FULL -> 507;
        };
    }

    private static ClassicHttpResponse problem(int status, String detail) {
        String title = new BasicClassicHttpResponse(status).getReasonPhrase();
        return response(
                status,
                "application/problem+json",
                "{\"title\":" + Json.quote(title) + ",\"status\":" + status + ",\"detail\":" + Json.quote(detail)
                        + "}");
    }

    private static ClassicHttpResponse response(int status, String type, String json) {
        byte[] body = (json + "\n").getBytes(UTF_8);
        ClassicHttpResponse response = new BasicClassicHttpResponse(status);
        response.setHeader(Header.CONTENT_TYPE, type);
        response.setHeader("Content-Length", body.length);
        response.setEntity(new ByteArrayEntity(body, null));
        return response;
    }

    private static void send(DefaultBHttpServerConnection connection, ClassicHttpResponse response) throws IOException {
        try {
            connection.sendResponseHeader(response);
            connection.sendResponseEntity(response);
            connection.flush();
        } catch (HttpException e) {
            throw new IOException(e);
        }
    }

    private static String value(ClassicHttpRequest request, String name) {
        NameValuePair header = request.getFirstHeader(name);
        return header == null ? "" : header.getValue();
    }
}
