package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Speaks HTTP to a store's socket. */
public final class LocalClient {
    private LocalClient() {}

    public static SocketChannel connect(Path store) throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(store.resolve("outbox.sock")));
    }

    /** Returns the whole response. */
    public static String post(Path store, String target, String body, String... headers) throws IOException {
        String more = Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining());
        return exchange(
                store,
                "POST " + target + " HTTP/1.1\r\nHost: outbox\r\nConnection: close\r\n" + more + "Content-Length: "
                        + body.getBytes(UTF_8).length + "\r\n\r\n" + body);
    }

    public static String exchange(Path store, String request) throws IOException {
        try (SocketChannel channel = connect(store)) {
            Channels.newOutputStream(channel).write(request.getBytes(UTF_8));
            channel.shutdownOutput();
            return new String(Channels.newInputStream(channel).readAllBytes(), UTF_8);
        }
    }
}
