package outbox.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class BadNetworkTest extends Scenario {
    private static Server.Reply endless(String head, String piece, Duration gap) {
        return out -> {
            out.write(head.getBytes(UTF_8));
            while (true) {
                out.write(piece.getBytes(UTF_8));
                Server.pause(gap);
            }
        };
    }

    @Test
    void aStatusLineThatDripsIsATimeout() {
        server.answer(request -> endless("HTTP/1.1 200 OK", ".", Duration.ofMillis(20)));
        outbox.enqueue(url);
        outbox.call("run", "--timeout", "300ms").expect(75);
        assertThat(field(1, "last_error")).contains("no reply within 300ms");
    }

    @Test
    void theStatusDecidesWhenTheBodyDrips() {
        server.answer(
                request -> endless("HTTP/1.1 201 OK\r\nContent-Length: 99999\r\n\r\n", ".", Duration.ofMillis(20)));
        outbox.enqueue(url);
        assertThat(outbox.call("run", "--timeout", "300ms").ok().out()).startsWith("1 delivered");
    }

    @Test
    void whatIsNotHttpIsAnUnansweredAttempt() {
        server.answer(request -> out -> {
            out.write("SSH-2.0-OpenSSH\r\n\r\n".getBytes(UTF_8));
            return false;
        });
        outbox.enqueue(url);
        outbox.call("run").expect(75);
        assertThat(field(1, "may_have_been_applied")).isEqualTo("true");
    }

    @Test
    void anIdleConnectionThatWasClosedCostsNoAttempt() {
        closing(outbox.startRunner("--watch"));
        for (int round = 1; round <= 2; round++) {
            outbox.enqueueLines(Driver.numbers(3), url);
            int sent = 3 * round;
            Driver.until(() -> outbox.count("delivered") == sent);
            server.closeConnections();
            Server.pause(Duration.ofMillis(50));
        }
        assertThat(field(4, "attempts")).isEqualTo("1");
        assertThat(server.connectionsAccepted()).isEqualTo(2);
    }

    @Test
    @Tag("slow")
    void anUploadThatKeepsMovingOutlastsTheTimeout() {
        server.through(in -> new FilterInputStream(in) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                Server.pause(Duration.ofMillis(3));
                return in.read(bytes, offset, Math.min(length, 64 << 10));
            }
        });
        byte[] body = new byte[50_000_000];
        new Random(1).nextBytes(body);
        outbox.feed(new ByteArrayInputStream(body), "enqueue", url, "-T", "-").ok();
        outbox.call("run", "--timeout", "1s").ok();
        assertThat(Arrays.equals(server.requests().get(0).body().bytes(), body)).isTrue();
    }

    /** The smaller body fits into the kernel's buffer, so outbox has written all of it. */
    @ParameterizedTest
    @ValueSource(ints = {500_000, 20_000_000})
    void anUploadThatStallsIsATimeout(int bytes) throws IOException {
        ServerSocket deaf = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        outbox.feed("x".repeat(bytes), "enqueue", "http://127.0.0.1:" + deaf.getLocalPort(), "-d", "@-")
                .ok();
        outbox.call("run", "--timeout", "300ms").expect(75);
        assertThat(field(1, "last_error")).contains("the upload stalled");
    }

    @Test
    void aRefusalInTheMiddleOfAnUploadIsHeard() throws IOException {
        ServerSocket strict = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        Server.background(() -> assertDoesNotThrow(() -> {
            try (Socket client = strict.accept()) {
                client.getInputStream().skipNBytes(100);
                Server.reply(413, "too large").write(client.getOutputStream());
            }
        }));
        outbox.feed("x".repeat(20_000_000), "enqueue", "http://127.0.0.1:" + strict.getLocalPort(), "-d", "@-")
                .ok();
        outbox.call("run").expect(1);
        assertThat(field(1, "last_error")).isEqualTo("413 too large");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Content-Length: 2\r\nContent-Length: 2\r\n\r\nok",
                "Content-Length: 2, 2\r\n\r\nok",
                "Content-Length: two\r\n\r\nok",
                "no colon\r\nA b: c\r\n\r\nok",
                "Transfer-Encoding: identity\n\nok",
                "X: cut of"
            })
    void theStatusLineDecidesHoweverSloppyTheRest(String rest) {
        server.answer(request -> out -> {
            out.write(("HTTP/1.1 201 Created\r\n" + rest).getBytes(UTF_8));
            return false;
        });

        assertThat(outbox.call("send", "--require-delivery", url, "-d", "x")
                        .ok()
                        .out())
                .isEqualTo(rest.endsWith("ok") ? "ok" : "");
    }

    @ParameterizedTest
    @ValueSource(ints = {900_000, 20_000_000})
    void aSuccessDecidesThoughTheServerNeverReadsTheBody(int size) throws IOException {
        ServerSocket hasty = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        Server.background(() -> assertDoesNotThrow(() -> {
            Socket client = closing(hasty.accept());
            client.getInputStream().skipNBytes(100);
            Server.reply(201, "seen before").write(client.getOutputStream());
        }));

        kind("timeout = \"1s\"");

        Result sent = outbox.feed(
                "x".repeat(size),
                "send",
                "--require-delivery",
                "--kind",
                "api",
                "http://127.0.0.1:" + hasty.getLocalPort(),
                "-d",
                "@-");

        assertThat(sent.ok().out()).isEqualTo("seen before");
    }

    /** The smaller body fits into the kernel's buffer. */
    @ParameterizedTest
    @CsvSource({"20000000, 200000, ''", "20000000, 200000, ok", "400000, 20000, ''", "400000, 20000, ok"})
    @Tag("slow")
    void aServerThatSaysYesAtOnceAndReadsOnGetsTheWholeBody(int size, int piece, String reply) throws IOException {
        ServerSocket hasty = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        hasty.setReceiveBufferSize(piece);
        Future<Void> read = CompletableFuture.runAsync(() -> assertDoesNotThrow(() -> {
            Socket client =
                    sayYes(hasty, "Connection: close\r\nContent-Length: " + reply.length() + "\r\n\r\n" + reply);
            readSlowly(client, size, piece);
        }));

        outbox.feed("x".repeat(size), "send", "http://127.0.0.1:" + hasty.getLocalPort(), "-d", "@-")
                .ok();

        assertThat(read).succeedsWithin(Duration.ofSeconds(30));
    }

    /** Waiting for the body before reading the reply would block both sides, for half of the timeout. */
    @Test
    @Tag("slow")
    @Timeout(60)
    void aServerThatEchoesWhileItReadsIsHeardMeanwhile() throws IOException {
        ServerSocket echo = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        Server.background(() -> assertDoesNotThrow(() -> {
            Socket client = sayYes(echo, "Content-Length: 20000000\r\n\r\n");
            for (int i = 0; i < 1000; i++) {
                client.getOutputStream().write(client.getInputStream().readNBytes(20_000));
            }
        }));
        kind("timeout = \"10m\"");

        Result sent = outbox.feed(
                "x".repeat(20_000_000), "send", "--kind", "api", "http://127.0.0.1:" + echo.getLocalPort(), "-d", "@-");

        assertThat(sent.ok().out().length()).isEqualTo(20_000_000);
    }

    private Socket sayYes(ServerSocket listener, String rest) throws IOException {
        Socket client = closing(listener.accept());
        client.getOutputStream().write("HTTP/1.1 100 Continue\r\n\r\n".getBytes(UTF_8));
        client.getOutputStream().write(("HTTP/1.1 200 OK\r\n" + rest).getBytes(UTF_8));
        return client;
    }

    /** The kernel's queue is empty while outbox waits for a "100 Continue", and then takes the whole body at once. */
    @Test
    @Tag("slow")
    void aSlowUploadToAServerThatIgnoresExpectOutlastsTheTimeout() throws IOException {
        ServerSocket plain = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        // A buffer that the kernel lets grow takes bytes in bursts, with seconds between them.
        plain.setReceiveBufferSize(16 << 10);

        Server.background(() -> assertDoesNotThrow(() -> {
            Socket client = closing(plain.accept());
            readSlowly(client, 1_600_000, 3_500);
            Server.reply(200, "").write(client.getOutputStream());
        }));
        outbox.feed("x".repeat(1_600_000), "enqueue", "http://127.0.0.1:" + plain.getLocalPort(), "-d", "@-")
                .ok();

        assertThat(outbox.call("run", "--timeout", "1500ms").ok().out()).startsWith("1 delivered");
    }

    private static void readSlowly(Socket client, int bytes, int piece) throws IOException {
        for (int left = bytes; left > 0; left -= piece) {
            client.getInputStream().skipNBytes(Math.min(left, piece));
            Server.pause(Duration.ofMillis(20));
        }
    }

    @Test
    void aReplyWithoutEndThatNobodyWaitsForHoldsNothingUp() {
        server.answer(request -> endless("HTTP/1.1 200 OK\r\n\r\n", "x".repeat(10_000), Duration.ZERO));
        outbox.enqueue(url);

        outbox.call("run").ok();

        assertThat(outbox.call("show", 1, "--reply").out()).hasSize(4096);
    }
}
