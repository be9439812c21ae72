package outbox.lab.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.BugDetectors;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Programs;
import outbox.support.Server;

/**
 * Targets for the HTTP that a runner reads from programs. The runner must go on listening, and whatever it says must be
 * HTTP. It may never blame itself, and may connect to nothing but the target's own server.
 */
final class Listeners {
    private static final String LOOPBACK = "127.0.0.1";
    private static final String READINGS = "/write?db=a&precision=s";

    private Listeners() {}

    static List<FuzzTarget> targets() {
        return List.of(
                new FuzzTarget("socket", Listeners::socket, examples("/api")),
                new FuzzTarget("gateway", Listeners::gateway, examples("")));
    }

    private static List<Body> examples(String prefix) {
        String start = " HTTP/1.1\r\nHost: localhost\r\n";
        String post = "POST " + prefix + "/x" + start;
        Body packed = Gzip.of(Body.of("air t=1\n"));
        String packedHead =
                "POST " + prefix + READINGS + start + "Content-Encoding: gzip\r\nContent-Length: " + packed.length();
        return List.of(
                Body.of(post + "Outbox-Group: g\r\nTransfer-Encoding: chunked\r\n\r\n1;a=b\r\nx\r\n0\r\nA: b\r\n\r\n"),
                Body.of(post + "Content-Length: 2\r\n\r\n{}GET " + prefix + "/y" + start + "Connection: close\r\n\r\n"),
                Body.of(post + "Expect: 100-continue\r\nIdempotency-Key: k\r\nContent-Length: 12\r\n\r\ngrant_type=a"),
                Body.join(List.of(Body.of(packedHead + "\r\n\r\n"), packed)));
    }

    private static FuzzTarget.Check socket(Path scratch) {
        InProcess outbox = startRunner(scratch, Programs.freePort());
        return request -> converse(UnixDomainSocketAddress.of(outbox.store.resolve("outbox.sock")), request);
    }

    private static FuzzTarget.Check gateway(Path scratch) {
        int port = Programs.freePort();
        startRunner(scratch, port);
        return request -> converse(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), request);
    }

    private static InProcess startRunner(Path scratch, int gatewayPort) {
        Server server = new Server().forgetful().start();
        // It holds until the process ends.
        var unused = BugDetectors.allowNetworkConnections((host, port) ->
                Set.of(LOOPBACK, "localhost").contains(host) && (port == server.port() || port == gatewayPort));
        InProcess outbox = new InProcess(scratch);
        outbox.configure(
                "[kinds.api]\nurl = \"%s\"\ngateway = \"%s:%d\"\n".formatted(server.url(), LOOPBACK, gatewayPort));
        // Questions still pass through a gateway. Writes are stored, and wait.
        outbox.call("pause").ok();
        outbox.startRunner("--watch", "--listen");
        Driver.until(() -> isOpen(gatewayPort));
        return outbox;
    }

    private static boolean isOpen(int port) {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return probe.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    private static void converse(SocketAddress listener, byte[] request) throws IOException {
        try (SocketChannel client = SocketChannel.open(listener)) {
            String reply = exchange(client, request);
            if (!reply.isEmpty()) {
                assertThat(reply).startsWith("HTTP/1.").doesNotContainPattern("(?m)^HTTP/1.. 500 ");
            }
        }
    }

    /** Empty if the runner hung up. */
    private static String exchange(SocketChannel client, byte[] request) {
        try {
            client.write(ByteBuffer.wrap(request));
            return new String(Channels.newInputStream(client.shutdownOutput()).readAllBytes(), ISO_8859_1);
        } catch (IOException hungUp) {
            return "";
        }
    }
}
