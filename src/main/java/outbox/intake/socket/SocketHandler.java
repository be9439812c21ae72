package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.UserPrincipal;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueOptions;
import outbox.intake.EnqueueResult;
import outbox.intake.NewOperation;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Url;
import outbox.store.files.BodyCollector;
import outbox.store.files.Folder;
import outbox.util.Failure;

/** Turns a request on the socket into an operation, and answers with its id once it is durable. */
final class SocketHandler implements Listener.Handler {
    private final Reception reception;
    private final Supplier<StoreConfig> config;
    private final Consumer<EnqueueResult.Stored> onStored;
    private final boolean shared;

    /** On a {@code shared} socket the clients may not be the store's owner. */
    SocketHandler(
            Reception reception,
            Supplier<StoreConfig> config,
            Consumer<EnqueueResult.Stored> onStored,
            boolean shared) {
        this.reception = reception;
        this.config = config;
        this.onStored = onStored;
        this.shared = shared;
    }

    @Override
    public void handle(ClientRequest request) throws IOException, HttpException {
        EnqueueResult.Stored stored = store(request, config.get());
        String json = "{\"id\":" + stored.id() + ",\"key\":" + Json.quote(stored.key()) + "}\n";
        ClassicHttpResponse response = new BasicClassicHttpResponse(202);
        response.setEntity(new ByteArrayEntity(json.getBytes(UTF_8), ContentType.create(Header.JSON)));
        try {
            request.answer(response);
        } finally {
            onStored.accept(stored);
        }
    }

    private EnqueueResult.Stored store(ClientRequest request, StoreConfig current) throws IOException, HttpException {
        String target = request.target();
        int end = endOfKind(target);
        String kind = Url.decode(target.substring(Math.min(1, end), end));
        if (!current.kinds().containsKey(kind) && !current.outdated()) {
            throw new Failure(
                    Failure.Type.MISSING,
                    "the path must begin with a kind from " + Folder.CONFIG + ", and \"" + kind + "\" is not one");
        }
        Content content = SocketRequest.content(request, target.substring(end), shared);
        EnqueueOptions options = SocketRequest.options(request, current, kind, content);
        try (BodyCollector collector = BodyCollector.forBody(reception.folder(), current.maxSize())) {
            Body body = reception.receive(request, kind, current, collector);
            boolean json = collector.length() > 0 && isPlainJson(request);
            NewOperation draft =
                    reception.draft(kind, () -> options.asJson(json).draft(body));
            return reception.store(draft.from(sender(request)), current, id -> {});
        }
    }

    private static int endOfKind(String target) {
        int end = Math.min(1, target.length());
        while (end < target.length() && target.charAt(end) != '/' && target.charAt(end) != '?') {
            end++;
        }
        return end;
    }

    private static boolean isPlainJson(ClientRequest request) {
        String type = request.value(Header.CONTENT_TYPE).split(";", -1)[0].strip();
        return type.equalsIgnoreCase(Header.JSON) && !request.has("Content-Encoding");
    }

    /** Null for those who could open the store itself. */
    private @Nullable String sender(ClientRequest request) throws IOException {
        if (!shared) {
            return null;
        }
        UserPrincipal user = request.user();
        boolean ownsStore = user.getName().equals("root")
                || user.equals(Files.getOwner(reception.folder().path()));
        return ownsStore ? null : user.getName();
    }
}
