package outbox.transport.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.ConnectionClosedException;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.apache.hc.core5.http.impl.BasicEndpointDetails;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.config.Endpoint;
import outbox.request.Options;
import outbox.request.Url;
import outbox.support.Driver;

class SenderTest {
    private final AtomicBoolean open = new AtomicBoolean(true);
    private final CompletableFuture<Thread> uploader = new CompletableFuture<>();

    @Test
    void aServerThatHangsUpOnALargeBodyIsNotTakenForATimeout() throws Exception {
        Call.Terms terms = Call.Terms.own(Endpoint.Tls.SYSTEM, Duration.ofSeconds(30), Options.NONE);
        Call call = new Call("PUT", Url.parse("http://a.invalid/"), List.of(), Body.of(new byte[1 << 20]), terms);
        HttpUriRequestBase request = new HttpUriRequestBase("PUT", URI.create("/"));
        request.setEntity(new StringEntity(""));
        Exchange exchange = new Exchange(call, null, request, new Meter(null));

        IOException heard = catchThrowableOfType(
                IOException.class, () -> new Sender().execute(request, hangingUp(), null, exchange.context()));
        // The library closes the connection, and the thread that sends finds that before the outcome is worked out.
        open.set(false);
        uploader.join().join();

        assertThat(exchange.failed(heard).detail()).isEqualTo("no reply: the server closed the connection");
    }

    /** No socket can be made to give this order of events every time. */
    private HttpClientConnection hangingUp() {
        InvocationHandler handler = (proxy, method, arguments) -> switch (method.getName()) {
            case "getEndpointDetails" -> new BasicEndpointDetails(null, null, null, null);
            case "isOpen" -> open.get();
            case "receiveResponseHeader" -> throw new NoHttpResponseException("closed");
            case "sendRequestEntity" -> {
                uploader.complete(Thread.currentThread());
                Driver.until(() -> !open.get());
                throw new ConnectionClosedException();
            }
            default -> null;
        };
        return (HttpClientConnection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {HttpClientConnection.class}, handler);
    }
}
