package outbox.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.support.Driver;
import outbox.support.Server;

class RepliesTest extends GatewayScenario {

    @Test
    void aWriteGetsTheServersReplyWholeLessTheHeadersOfTheHop() throws IOException {
        String large = "x".repeat(2 << 20);
        server.answer(request -> Server.reply(
                201,
                large,
                "Set-Cookie: a=1",
                "Set-Cookie: b=2",
                "Connection: X-Hop",
                "X-Hop: 1",
                "X-Price: 5 €",
                "Location: " + url + "/v1/sales/6"));
        open();
        Program.Answer answer = call("POST /sales?till=7", "{not json", "Content-Type: application/json");
        assertThat(answer.head()).startsWith("HTTP/1.1 201 Status").doesNotContain("X-Hop", "Outbox-Id");
        assertThat(answer.body().equals(large)).isTrue();
        assertThat(answer.all("Set-Cookie")).containsExactly("a=1", "b=2");
        assertThat(answer.header("X-Price")).isEqualTo("5 €");
        assertThat(answer.header("Location")).isEqualTo("http://localhost:" + port + "/sales/6");
        Server.Seen seen = server.writes().get(0);
        assertThat(List.of(seen.target(), seen.text(), seen.header("Authorization")))
                .containsExactly("/v1/sales?till=7", "{not json", "Bearer " + TOKEN);
    }

    @Test
    void eachRejectionIsPassedOnAndParked() throws IOException {
        server.answer(request -> Server.reply(422, "no such sku"));
        open();
        for (int id = 1; id <= 4; id++) {
            Program.Answer answer = call("POST /sales", "x");
            assertThat(List.of(answer.status(), answer.body())).containsExactly(422, "no such sku");
        }
        assertThat(outbox.state(4)).isEqualTo("parked");
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 500, 501, 503})
    void aProgramIsNotAskedToRepeatWhatIsKept(int status) throws IOException {
        server.answer(request -> Server.status(status));
        open();
        assertQueued(call("POST /sales", "x"), 1);
        assertThat(server.bodies()).contains("x");
    }

    @Test
    void aSlowServerGetsTenSecondsAndTheWriteIsStillDelivered() throws IOException {
        CountDownLatch slow = new CountDownLatch(1);
        server.answer(request -> once(slow, Server.reply(200, "late")));
        open("queued = { status = 200, body = 'OK' }");
        Program program = closing(new Program(port));
        program.send("POST /sales", "x");
        Driver.until(() -> server.writes().size() == 1);
        outbox.clock.advance(Duration.ofSeconds(11));
        Program.Answer answer = program.answer(true);
        assertThat(List.of(answer.status(), answer.body(), answer.header("Outbox-Id")))
                .containsExactly(200, "OK", "1");
        slow.countDown();
        Driver.until(() -> outbox.state(1).equals("delivered"));
    }

    @Test
    void aBusyProgramHasADeadServerTriedOnceInTenSeconds() throws IOException {
        server.answer(request -> Server.reply(503, "", "Retry-After: 0"));
        open("backoff = '1h'", "max_backoff = '1h'", "order = 'strict'");
        Program program = closing(new Program(port));
        for (int id = 1; id <= 20; id++) {
            assertQueued(program.call("POST /sales", "x"), id);
        }
        assertThat(server.writes()).hasSizeLessThan(8);
        server.answer(request -> Server.OK);
        program.call("POST /sales", "x");
        outbox.clock.advance(Duration.ofSeconds(11));
        Driver.until(() -> outbox.state(21).equals("delivered"));
    }

    @Test
    void aRepeatedKeyGetsWhatWasKeptOfTheReplyAndIsNotSentAgain() throws IOException {
        server.answer(request -> Server.reply(201, "{\"id\":6}", "Location: /v1/sales/6"));
        open();
        call("POST /sales", "x", "Idempotency-Key: k");
        Program.Answer again = call("POST /sales", "x", "Idempotency-Key: k");
        assertThat(List.of(again.status(), again.body(), again.header("Location"), again.header("Content-Type")))
                .containsExactly(201, "{\"id\":6}", "/sales/6", "application/json");
        assertThat(again.header("Outbox-Id")).isEqualTo("1");
        assertThat(call("POST /sales", "other", "Idempotency-Key: k").status()).isEqualTo(409);
        assertThat(server.keys()).containsExactly("k");
    }

    @Test
    void aBatchedKindAnswersAsQueuedAndGoesOnFillingItsBatch() throws IOException {
        configure("batch = { format = 'array', size = 2, threshold = 2, interval = '1h' }");
        // A runner begins by sending what it finds, and only then lets batches fill.
        outbox.enqueue("--kind", "api", "--json", "0");
        start();
        Driver.until(() -> server.writes().size() == 1);
        assertQueued(call("POST /", "1"), 2);
        assertQueued(call("POST /", gzip("2"), "Content-Encoding: gzip"), 3);
        Driver.until(() -> server.writes().size() == 2);
        assertThat(List.of(server.writes().get(1).target(), server.bodies().get(1)))
                .containsExactly("/v1", "[1,2]");
    }

    @Test
    void aPausedKindQueuesUntilItIsFull() throws IOException {
        open("max_pending = 1");
        outbox.call("pause").ok();
        assertQueued(call("POST /sales", "x"), 1);
        assertThat(call("POST /sales", "y").status()).isEqualTo(507);
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void aProgramThatWaitsAtShutdownIsToldThatItsWriteIsQueued() throws IOException {
        CountDownLatch slow = new CountDownLatch(1);
        server.answer(request -> once(slow, Server.OK));
        open();
        try (Program program = new Program(port)) {
            program.send("POST /sales", "x");
            Driver.until(() -> server.writes().size() == 1);
            runner.signal();
            assertQueued(program.answer(true), 1);
        }
        slow.countDown();
        runner.result().ok();
        assertThat(Program.canReach(port)).isFalse();
    }

    @Test
    void aWriteWhoseReplyBrokeOffKeepsItsStatusAndAReadFails() throws IOException {
        server.answer(request -> raw("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"));
        open("portal_check = false");
        Program.Answer answer = call("POST /sales", "x");
        assertThat(List.of(answer.status(), answer.body(), answer.header("Outbox-Id")))
                .containsExactly(200, "", "1");
        assertThat(call("GET /sales", "").status()).isEqualTo(502);
    }

    @Test
    void theKindsCredentialsAreMaskedInAnEchoAndTheProgramsOwnAreNot() throws IOException {
        server.answer(request -> {
            String echo = request.header("Authorization");
            String body = gzip("you sent " + echo);
            return raw("HTTP/1.1 200 OK\r\nConnection: close\r\nX-Echo: " + echo
                    + "\r\nContent-Encoding: gzip\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
        });
        open();
        for (String method : List.of("POST", "GET")) {
            Program.Answer answer = call(method + " /echo", "");
            assertThat(List.of(answer.body(), answer.header("X-Echo"), answer.header("Content-Encoding")))
                    .containsExactly("you sent Bearer ***", "Bearer ***", "");
        }
        Program.Answer own = call("PUT /echo", "x", "Authorization: Bearer its-own", "Accept-Encoding: gzip");
        assertThat(List.of(own.body(), own.header("Content-Encoding")))
                .containsExactly(gzip("you sent Bearer its-own"), "gzip");
        assertThat(server.writes().get(1).header("Accept-Encoding")).isEqualTo("gzip");
    }

    @Test
    void aSecretIsMaskedWhereverTheBlocksOfALargeBodyEnd() {
        Body body = Body.of((TOKEN + "..").repeat(50_000));
        Body masked = Masking.ifSecretIsIn(body, "mislabelled", List.of(TOKEN));
        assertThat(new String(masked.bytes(), UTF_8).equals("***..".repeat(50_000)))
                .isTrue();
        assertThat(masked.length()).isEqualTo(250_000);
    }

    @ParameterizedTest
    @CsvSource({
        "Location, https://api.example.com/v1/sales/6?a=1#b, http://gate/sales/6?a=1#b",
        "Location, /v1/sales/6, /sales/6",
        "Location, /v1?page=2, /?page=2",
        "Location, sales/6, /sales/6",
        "Location, /v1//elsewhere, http://gate//elsewhere",
        "Location, /v10/sales, https://api.example.com/v10/sales",
        "Location, https://other.example.com/v1/sales, https://other.example.com/v1/sales",
        "Location, urn:sale:6, urn:sale:6",
        "Link, <https://api.example.com/v1/sales?page=2>; rel=next, <http://gate/sales?page=2>; rel=next",
        "X-Other, /v1/sales, /v1/sales"
    })
    void aLinkLeadsThroughTheGatewayOnlyIfItIsUnderTheKindsUrl(String header, String given, String passedOn) {
        Links links = new Links("https://api.example.com/v1/sales?till=7", "/sales?till=7", "http://gate");
        assertThat(links.rewrite(header, given)).isEqualTo(passedOn);
    }
}
