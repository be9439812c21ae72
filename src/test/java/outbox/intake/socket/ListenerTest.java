package outbox.intake.socket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.junit.jupiter.api.Test;

class ListenerTest {
    private static final byte[] REQUEST = "POST / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(UTF_8);

    private static String headFrom(Socket client) throws IOException {
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            int next = client.getInputStream().read();
            assertThat(next).isNotNegative();
            head.append((char) next);
        }
        return head.toString();
    }

    @Test
    void aKeptConnectionOutlastsOneThatNeverAsked() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        ServerSocketChannel channel = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, 0));
        Listener listener = new Listener(
                channel, request -> request.answer(new BasicClassicHttpResponse(204)), Duration.ofSeconds(1));
        listener.start();
        try (Socket kept = new Socket(loopback, channel.socket().getLocalPort())) {
            kept.getOutputStream().write(REQUEST);
            headFrom(kept);
            try (Socket silent = new Socket(loopback, kept.getPort())) {
                assertThat(silent.getInputStream().read()).isNegative();
            }
            kept.getOutputStream().write(REQUEST);
            assertThat(headFrom(kept)).startsWith("HTTP/1.1 204");
        } finally {
            listener.stop();
        }
    }

    @Test
    void thePortIsFreeOnceAListenerHasStopped() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port = 0;
        for (int round = 0; round < 20; round++) {
            ServerSocketChannel channel = ServerSocketChannel.open().bind(new InetSocketAddress(loopback, port));
            port = channel.socket().getLocalPort();
            Listener listener = new Listener(
                    channel, request -> request.answer(new BasicClassicHttpResponse(204)), Listener.PATIENCE);
            listener.start();
            try (Socket client = new Socket(loopback, port)) {
                client.getOutputStream().write("GET / HTTP/1.0\r\n\r\n".getBytes(UTF_8));
                assertThat(headFrom(client)).contains("204");
            } finally {
                listener.stop();
            }
        }
    }
}
