package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.NameValuePair;
import org.apache.hc.core5.http.io.HttpServerRequestHandler;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.request.Header;
import outbox.store.files.BodyCollector;
import outbox.util.Failure;
import outbox.util.Limits;

/** A local client's request, of which the head has been read. It is answered once. */
public final class ClientRequest {
    private final ClassicHttpRequest head;
    private final HttpServerRequestHandler.ResponseTrigger trigger;
    private final ClientSocket client;
    private final Listener listener;
    private boolean answered;

    ClientRequest(
            ClassicHttpRequest head,
            HttpServerRequestHandler.ResponseTrigger trigger,
            ClientSocket client,
            Listener listener) {
        this.head = head;
        this.trigger = trigger;
        this.client = client;
        this.listener = listener;
    }

    public String method() {
        return head.getMethod();
    }

    /** The path and the query. */
    public String target() {
        return text(head.getPath());
    }

    public boolean has(String name) {
        return head.containsHeader(name);
    }

    /** That of the first header with the name; empty if there is none. */
    public String value(String name) {
        NameValuePair header = head.getFirstHeader(name);
        return header == null ? "" : text(header.getValue());
    }

    public List<String> values(String name) {
        return Stream.of(head.getHeaders(name))
                .map(header -> text(header.getValue()))
                .toList();
    }

    /** Reads the rest of the request, and stops the client's clock. Returns null if there is no body. */
    public @Nullable Body receiveBody(BodyCollector collector, long maxSize) throws IOException, HttpException {
        HttpEntity entity = head.getEntity();
        if (entity == null) {
            client.endRequest();
            return null;
        }
        if (entity.getContentLength() > maxSize) {
            throw tooLarge(maxSize);
        }
        if (value("Expect").equalsIgnoreCase("100-continue") && !HttpVersion.HTTP_1_0.equals(head.getVersion())) {
            trigger.sendInformation(new BasicClassicHttpResponse(100));
        }
        try {
            entity.getContent().transferTo(collector);
        } catch (Failure noRoom) {
            // Chunks tell their size only now. "Full" would invite the client to try again, in vain.
            throw collector.length() > maxSize ? tooLarge(maxSize) : noRoom;
        }
        client.endRequest();
        return collector.body();
    }

    /** The body must have been received. */
    public void answer(ClassicHttpResponse response) throws IOException, HttpException {
        if (answered) {
            throw new IOException("the answer broke off");
        }
        answered = true;
        // The library would otherwise read a body that was refused to its end.
        head.setEntity(null);
        if (!listener.keepsConnections()) {
            response.setHeader("Connection", "close");
        }
        client.beginAnswer();
        trigger.submitResponse(response);
    }

    public void refuse(Problem problem) throws IOException, HttpException {
        ClassicHttpResponse response = new BasicClassicHttpResponse(problem.status());
        problem.fill(response);
        answer(response);
    }

    /** In their order, and refused if they could not be sent on. */
    List<Header> headers() {
        return Stream.of(head.getHeaders())
                .map(header -> Header.of(header.getName(), text(header.getValue())))
                .toList();
    }

    /** Only a Unix socket knows. */
    UserPrincipal user() throws IOException {
        return client.user();
    }

    private static Failure tooLarge(long maxSize) {
        return new Failure(
                Failure.Type.TOO_LARGE, Limits.pastMaxSize("the store", maxSize).sentence());
    }

    private static String text(String latin1) {
        return Text.of(latin1.getBytes(ISO_8859_1));
    }
}
