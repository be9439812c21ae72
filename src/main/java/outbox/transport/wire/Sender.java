package outbox.transport.wire;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.SocketException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.impl.DefaultConnectionReuseStrategy;
import org.apache.hc.core5.http.impl.io.HttpRequestExecutor;
import org.apache.hc.core5.http.io.HttpClientConnection;
import org.apache.hc.core5.http.io.HttpResponseInformationCallback;
import org.apache.hc.core5.http.message.BasicHttpRequest;
import org.apache.hc.core5.http.message.MessageSupport;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.util.Threads;

/** The library's last step, replaced so that we know when a request begins to leave and can hear an early answer. */
final class Sender extends HttpRequestExecutor {
    /** A body up to this size fits into the kernel's buffer. */
    private static final int NEVER_BLOCKS = 32 << 10;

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

        Url url = exchange.call.url();
        if (exchange.proxy != null && !url.secure() && request instanceof BasicHttpRequest proxied) {
            // The library would name the host in Unicode.
            proxied.setAbsoluteRequestUri(false);
            proxied.setHeader("Proxy-Connection", "Keep-Alive");
            proxied.setPath("http://" + url.authority() + url.target());
        }
        Options options = exchange.call.options();
        if (options.has(Options.Name.TARGET) && request instanceof BasicHttpRequest basic) {
            basic.setAbsoluteRequestUri(false);
            basic.setPath(options.get(Options.Name.TARGET));
        }
        if (options.has(Options.Name.HTTP_1_0)) {
            request.setVersion(HttpVersion.HTTP_1_0);
        }
        if (options.has(Options.Name.NO_LENGTH) && request.getEntity() == null) {
            request.removeHeaders("Content-Length");
        }
        exchange.beginSending(connection.getEndpointDetails());
        boolean asksFirst = request.containsHeader("Expect");
        if (request.getEntity() != null
                && (asksFirst || requireNonNull(exchange.call.body()).length() > NEVER_BLOCKS)) {
            return upload(request, connection, context, asksFirst);
        }
        try {
            connection.sendRequestHeader(request);
            sendBody(request, connection, exchange);
        } catch (SocketException | SSLException e) {
            return earlyAnswer(request, connection, e);
        }
        return receive(request, connection, () -> {});
    }

    /** Sends on another thread and listens on this one, because a server that has answered may stop reading. */
    private static ClassicHttpResponse upload(
            ClassicHttpRequest request, HttpClientConnection connection, HttpContext context, boolean asksFirst)
            throws IOException, HttpException {
        Exchange exchange = Exchange.in(context);

        try {
            connection.sendRequestHeader(request);
            connection.flush();
        } catch (SocketException | SSLException e) {
            return earlyAnswer(request, connection, e);
        }
        CompletableFuture<Boolean> wanted = new CompletableFuture<>();
        CompletableFuture<Boolean> whole = new CompletableFuture<>();
        Threads.start("upload", () -> {
            exchange.meter.takeThread();
            try {
                if (!asksFirst || within(wanted, true)) {
                    sendBody(request, connection, exchange);
                    whole.complete(true);
                }
            } catch (SocketException | SSLException e) {
                // The listener finds out why.
            } catch (IOException | HttpException | RuntimeException e) {
                // The body cannot be read, unless the listener has closed the connection and is about to say why.
                if (connection.isOpen()) {
                    exchange.request.cancel();
                }
            } finally {
                whole.complete(false);
            }
        });
        try {
            ClassicHttpResponse response = receive(request, connection, () -> wanted.complete(true));
            wanted.complete(false);
            boolean accepted = response.getCode() < 300;
            // A reply can overtake the news that the last byte is written, and a moment's wait saves the connection.
            if (!(accepted ? within(whole.copy(), false) : whole.getNow(false))) {
                response.setHeader("Connection", "close");
            }
            if (accepted && !DefaultConnectionReuseStrategy.INSTANCE.keepAlive(request, response, context)) {
                new Remainder(exchange, whole).awaitAtEndOf(response);
            }

            return response;
        } finally {
            wanted.complete(false);
        }
    }

    private static boolean within(CompletableFuture<Boolean> answer, boolean otherwise) {
        return answer.completeOnTimeout(otherwise, 1, TimeUnit.SECONDS).join();
    }

    private static void sendBody(ClassicHttpRequest request, HttpClientConnection connection, Exchange exchange)
            throws IOException, HttpException {
        connection.sendRequestEntity(request);
        connection.flush();
        exchange.advance(Exchange.Phase.WAITING);
    }

    /** A server may answer and hang up while we are still sending. */
    private static ClassicHttpResponse earlyAnswer(
            ClassicHttpRequest request, HttpClientConnection connection, IOException broken) throws IOException {
        try {
            ClassicHttpResponse response = receive(request, connection, () -> {});
            response.setHeader("Connection", "close");
            return response;
        } catch (SSLException alert) {
            throw alert;
        } catch (IOException | HttpException nothing) {
            broken.addSuppressed(nothing);
            throw broken;
        }
    }

    private static ClassicHttpResponse receive(
            ClassicHttpRequest request, HttpClientConnection connection, Runnable onContinue)
            throws IOException, HttpException {
        ClassicHttpResponse response = connection.receiveResponseHeader();
        while (response.getCode() < 200) {
            if (response.getCode() == 100) {
                onContinue.run();
            }
            response = connection.receiveResponseHeader();
        }
        if (MessageSupport.canResponseHaveBody(request.getMethod(), response)
                && !response.containsHeader(ReplyParser.BROKEN)) {
            connection.receiveResponseEntity(response);
        }
        return response;
    }
}
