package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.MalformedChunkCodingException;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.RequestHeaderFieldsTooLargeException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParserFactory;
import org.apache.hc.core5.http.impl.io.HttpService;
import org.apache.hc.core5.http.io.HttpServerConnection;
import org.apache.hc.core5.http.io.HttpServerRequestHandler;
import org.apache.hc.core5.http.protocol.HttpCoreContext;
import org.apache.hc.core5.http.protocol.HttpProcessor;
import org.apache.hc.core5.http.protocol.HttpProcessorBuilder;
import org.apache.hc.core5.http.protocol.ResponseConnControl;
import org.apache.hc.core5.http.protocol.ResponseContent;
import outbox.util.Failure;
import outbox.util.Limits;

/** Reads the requests on one connection, and passes each that is well-formed to a handler. */
final class Conversation {
    private static final String MALFORMED = "this is not a well-formed HTTP request";

    private static final Http1Config BOUNDS = Http1Config.custom()
            .setMaxLineLength(Limits.HEADER_BYTES)
            .setMaxHeaderCount(100)
            .build();

    private static final HttpProcessor FRAMING = HttpProcessorBuilder.create()
            .addAll(new ResponseContent(), new ResponseConnControl())
            .build();

    private final ClientSocket client;
    private final Listener listener;
    private final Listener.Handler handler;

    Conversation(ClientSocket client, Listener listener, Listener.Handler handler) {
        this.client = client;
        this.listener = listener;
        this.handler = handler;
    }

    /** Returns once the connection is done with. */
    void hold() throws IOException, HttpException {
        HttpServerConnection connection = connect();
        HttpService service = new HttpService(FRAMING, (head, trigger, context) -> handle(head, trigger)) {
            @Override
            protected void handleException(HttpException e, ClassicHttpResponse response) {
                client.beginAnswer();
                problemOf(e).fill(response);
            }
        };
        while (connection.isOpen() && listener.isOpen()) {
            service.handleRequest(connection, HttpCoreContext.create());
            client.endAnswer();
        }
    }

    /** Latin-1 has a character for each byte, so no head is refused or changed for its encoding. */
    private HttpServerConnection connect() throws IOException {
        DefaultBHttpServerConnection connection =
                new DefaultBHttpServerConnection(
                        "http",
                        BOUNDS,
                        ISO_8859_1.newDecoder(),
                        ISO_8859_1.newEncoder(),
                        null,
                        null,
                        new DefaultHttpRequestParserFactory(BOUNDS, null, new RequestHead.Factory()),
                        null) {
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
        return connection;
    }

    private void handle(ClassicHttpRequest head, HttpServerRequestHandler.ResponseTrigger trigger)
            throws IOException, HttpException {
        client.beginRequest();
        ClientRequest request = new ClientRequest(head, trigger, client, listener);
        try {
            handler.handle(request);
        } catch (Failure e) {
            request.refuse(Problem.of(e));
        } catch (MalformedChunkCodingException | MessageConstraintException e) {
            request.refuse(new Problem(400, MALFORMED));
        }
    }

    private static Problem problemOf(HttpException e) {
        if (e instanceof RequestHeaderFieldsTooLargeException) {
            return new Problem(431, "the headers are over the limit of 64 KiB or 100 lines");
        }
        return new Problem(400, MALFORMED);
    }
}
