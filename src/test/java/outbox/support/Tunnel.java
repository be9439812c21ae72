package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A proxy that takes one CONNECT, and leads it to a loopback port whatever it names. */
public final class Tunnel implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    private final CompletableFuture<String> requestLine = new CompletableFuture<>();

    public Tunnel(int port) throws IOException {
        Server.background(() -> {
            try (Socket client = listener.accept();
                    Socket server = new Socket(InetAddress.getLoopbackAddress(), port)) {
                List<String> head = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList();
                requestLine.complete(head.get(0));
                client.getOutputStream().write("HTTP/1.1 200 OK\r\n\r\n".getBytes(UTF_8));
                Server.background(() -> copy(server, client));
                copy(client, server);
            } catch (IOException e) {
                requestLine.completeExceptionally(e);
            }
        });
    }

    public String url() {
        return "http://127.0.0.1:" + listener.getLocalPort();
    }

    public String requestLine() {
        return requestLine.getNow("");
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static void copy(Socket from, Socket to) {
        try {
            from.getInputStream().transferTo(to.getOutputStream());
        } catch (IOException closed) {
            // Either side may hang up.
        }
    }
}
