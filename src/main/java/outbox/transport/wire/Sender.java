package outbox.transport.wire;

import java.io.IOException;
import java.net.SocketException;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.HttpResponseInformationCallback;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import outbox.request.Header;
import outbox.request.Url;

/** The library's last step, replaced so that we know when a request begins to leave and can hear an early refusal. */
final class Sender extends HttpRequestExecutor {
    /** A kept connection turned out to be closed, before anything was sent on it. */
    static final class Closed extends IOException {
        private static final long serialVersionUID = 1L;
    }

    @Override
    public ClassicHttpResponse execute(
            ClassicHttpRequest request,
            HttpClientConnection connection,
            @Nullable HttpResponseInformationCallback callback,
            HttpContext context)
            throws IOException, HttpException {
        Exchange exchange = Exchange.in(context);
        boolean tunnel = request.getMethod().equals("CONNECT");
        String proxyUser = exchange.proxy == null ? null : exchange.proxy.userInfo();
        if (proxyUser != null && (tunnel || !exchange.call.url().secure())) {
            Header header = Header.basic("Proxy-Authorization", Url.decode(proxyUser));
            request.setHeader(header.name(), header.value());
        }
        if (tunnel) {
            return super.execute(request, connection, callback, context);
        }
        // Some servers close after each reply without saying so. The check takes a millisecond, so it is made once.
        if (connection.getEndpointDetails().getRequestCount() == 1 && connection.isStale()) {
            throw new Closed();
        }

        exchange.advance(Exchange.Phase.SENDING);
        try {
            connection.sendRequestHeader(request);
            if (request.getEntity() != null) {
                connection.sendRequestEntity(request);
            }
            connection.flush();
        } catch (SocketException | SSLException e) {
            return earlyRefusal(request, connection, e);
        }
        exchange.advance(Exchange.Phase.WAITING);
        return receive(request, connection);
    }

    /** A server that will not take a body, as with 413, answers and hangs up while we are still sending. */
    private static ClassicHttpResponse earlyRefusal(
            ClassicHttpRequest request, HttpClientConnection connection, IOException broken) throws IOException {
        try {
            ClassicHttpResponse response = receive(request, connection);
            if (response.getCode() >= 300) {
                response.setHeader("Connection", "close");
                return response;
            }
        } catch (SSLException alert) {
            throw alert;
        } catch (IOException | HttpException nothing) {
            broken.addSuppressed(nothing);
        }
        throw broken;
    }

    private static ClassicHttpResponse receive(ClassicHttpRequest request, HttpClientConnection connection)
            throws IOException, HttpException {
        ClassicHttpResponse response = connection.receiveResponseHeader();
        while (response.getCode() < 200) {
            response = connection.receiveResponseHeader();
        }
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response)) {
            connection.receiveResponseEntity(response);
        }
        return response;
    }
}
