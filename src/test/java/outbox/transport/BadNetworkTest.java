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
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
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
    void headersThatDripAreATimeout() {
        server.answer(request -> endless("HTTP/1.1 200 OK\r\nX: ", ".", Duration.ofMillis(20)));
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
    void aReplyWithoutEndIsCutAtAMebibyte() {
        server.answer(request -> endless("HTTP/1.1 200 OK\r\n\r\n", "x".repeat(10_000), Duration.ZERO));
        Result result = outbox.call("send", url).ok();
        assertThat(result.out()).hasSize(1 << 20);
        assertThat(result.err()).contains("cut at 1 MiB");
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

    @Test
    void anUploadThatStallsIsATimeout() throws IOException {
        ServerSocket deaf = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        outbox.feed("x".repeat(20_000_000), "enqueue", "http://127.0.0.1:" + deaf.getLocalPort(), "-d", "@-")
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

    static Stream<Server.Reply> portals() {
        return Stream.of(
                Server.PAGE,
                Server.reply(200, "\ufeff" + " ".repeat(1900) + "<!-- hotel -->\n<html>Log in</html>"),
                Server.reply(302, "", "Location: http://login.test/"),
                Server.reply(303, "", "Location: /login"),
                Server.reply(307, "", "Location: https://login.test/"));
    }

    @ParameterizedTest
    @MethodSource("portals")
    void behindAPortalOnlyTheCheckIsRepeatedAndNothingIsSpent(Server.Reply portal) {
        server.answer(request -> portal);
        outbox.enqueueLines(Driver.numbers(3), url, "-H", "Authorization: Bearer hush");
        for (int day = 0; day < 3; day++) {
            assertThat(outbox.call("run", "--max-attempts", 1).expect(75).err()).contains("captive portal");
            outbox.clock.advance(Duration.ofDays(1));
        }
        assertThat(server.requests()).extracting(Server.Seen::method).containsExactly("POST", "GET", "GET", "GET");
        assertThat(server.requests().get(1).header("Authorization")).isNull();
        server.answer(request -> Server.status(request.method().equals("GET") ? 404 : 200));
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("0", "0", "1", "2");
    }

    @Test
    void aServersOwnPagesAndRedirectsFollowTheTable() {
        server.answer(request -> switch (request.text()) {
            case "page" -> Server.PAGE;
            case "redirect" -> Server.reply(302, "", "Location: /thanks");
            default -> Server.status(404);
        });
        outbox.enqueueLines(List.of("page", "redirect"), url);
        outbox.call("run").expect(1);
        assertThat(List.of(outbox.state(1), outbox.state(2))).containsExactly("delivered", "parked");
    }

    @Test
    void neitherAMislabelledOkNorAnUpgradeToHttpsIsSuspected() {
        server.inTurn(
                Server.reply(200, "OK", "Content-Type: text/html"),
                Server.reply(302, "", "Location: https://127.0.0.1/"));
        outbox.enqueueLines(Driver.numbers(2), url);
        outbox.call("run").expect(1);
        assertThat(server.requests()).extracting(Server.Seen::method).containsExactly("POST", "POST");
    }

    @Test
    void aReplyOfNothingButCommentsIsNoPage() {
        server.answer(request -> Server.reply(200, "<!---->".repeat(280) + "<ok/>"));
        outbox.call("send", url).ok();
        assertThat(server.requests()).hasSize(1);
    }

    @Test
    void thePortalCheckCanBeSwitchedOff() {
        server.answer(request -> Server.PAGE);
        kind();
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.call("run").expect(75);
        kind("portal_check = false");
        outbox.call("run", "--now").ok();
        assertThat(server.bodies()).containsExactly("x", "x");
    }
}
