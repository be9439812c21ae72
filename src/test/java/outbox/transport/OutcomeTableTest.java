package outbox.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.model.Checksum;
import outbox.model.Lane;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

class OutcomeTableTest extends Scenario {
    private static final String DATE = "Date: Sun, 06 Nov 1994 08:49:37 GMT";

    /** The outcome of the last attempt, as the history has it. */
    private String outcome(Object... flags) {
        outbox.call("run", "--now", List.of(flags));
        JsonNode history = outbox.show(1).get("history");
        return history.get(history.size() - 1).get("outcome").asText();
    }

    @ParameterizedTest
    @CsvSource({
        "200 201 202 204 299, done, delivered, 1, false",
        "408 421 425 503, retry, pending, 0, false",
        "500 502 504 507 520 599, retry, pending, 0, true",
        "407 429 511, unavailable, pending, 0, false",
        "301 304 308 400 401 403 404 409 410 413 422 501 505, rejected, parked, 1, false"
    })
    void eachStatusHasItsOutcome(String statuses, String outcome, String state, int attempts, boolean unanswered) {
        server.answer(request -> Server.status(Integer.parseInt(request.text())));
        for (String status : statuses.split(" ", -1)) {
            outbox.enqueue(url, "--kind", status, "-d", status);
        }
        outbox.call("run");
        for (JsonNode row : outbox.call("list", "--state", "all", "--json").rows()) {
            JsonNode shown = outbox.show(row.get("id").asLong());
            assertThat(List.of(
                            shown.at("/history/0/outcome").asText(),
                            row.get("state").asText(),
                            row.get("attempts").asInt(),
                            row.get("may_have_been_applied").asBoolean(),
                            row.get("last_status").asText()))
                    .isEqualTo(List.of(
                            outcome,
                            state,
                            attempts,
                            unanswered,
                            row.get("kind").asText()));
        }
        assertThat(server.requests()).hasSameSizeAs(statuses.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource({"DELETE, 404, done", "DELETE, 410, done", "POST, 404, rejected", "POST, 409, retry"})
    void someStatusesMeanOtherwiseAfterAnUnansweredAttempt(String method, int status, String expected) {
        server.inTurn(Server.DROP, Server.status(status));
        outbox.enqueue(url, "-X", method);
        assertThat(outcome()).isEqualTo("retry");
        assertThat(outcome()).isEqualTo(expected);
    }

    @Test
    void aDeleteThatFindsNothingAtFirstIsRejected() {
        server.answer(request -> Server.status(404));
        outbox.enqueue(url, "-X", "DELETE");
        assertThat(outcome()).isEqualTo("rejected");
    }

    @Test
    void aFailedHandshakeSentNothing() {
        outbox.enqueue(url.replace("http:", "https:"));
        assertThat(outcome()).isEqualTo("unavailable");
    }

    @Test
    void aHandshakeThatHangsSentNothing() throws IOException {
        ServerSocket mute = closing(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
        outbox.enqueue("https://127.0.0.1:" + mute.getLocalPort());
        assertThat(outcome("--timeout", "100ms")).isEqualTo("unavailable");
        assertThat(field(1, "last_error")).contains("timed out connecting");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "429 | 120 | 120",
                "503 | Sun, 06 Nov 1994 08:51:37 GMT | 120",
                "503 | Sunday, 06-Nov-94 08:51:37 GMT | 120",
                "429 | Sun Nov  6 08:51:37 1994 | 120",
                "500 | 120 | 120",
                "403 | 120 | 120",
                "429 | 99999999999999999999 | 3600"
            })
    void retryAfterIsAFloorThatNowDoesNotLift(int status, String value, int seconds) {
        server.inTurn(Server.reply(status, "", DATE, "Retry-After: " + value), Server.OK);
        outbox.enqueue(url, "-d", "x");
        assertThat(outcome()).isEqualTo("unavailable");
        outbox.clock.advance(Duration.ofSeconds(seconds - 20));
        outbox.call("run", "--now").expect(75);
        outbox.clock.advance(Duration.ofSeconds(21));
        outbox.call("run").ok();
    }

    @Test
    void aRedirectIsNamedAndNotFollowed() {
        server.answer(request -> Server.reply(301, "", "Location: " + url + "/new?token=hush"));
        outbox.enqueue(url, "-d", "x");
        outbox.call("run").expect(1);
        assertThat(field(1, "last_error")).contains(url + "/new?token=***");
        assertThat(server.requests()).hasSize(1);
    }

    @Test
    void theConfigOverridesTheTable() {
        kind(
                "statuses = { done = [303], retry = [404], rejected = [500], unavailable = [403] }",
                "portal_check = false");
        server.inTurn(Server.status(404), Server.status(403), Server.status(500), Server.status(303));
        outbox.enqueue("--kind", "api");
        assertThat(List.of(outcome(), outcome(), outcome())).containsExactly("retry", "unavailable", "rejected");
        outbox.call("retry", 1).ok();
        assertThat(outcome()).isEqualTo("done");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"ok\":true,\"r\":[{\"n\":1.0}]} | done",
                "{\"ok\":\"true\",\"r\":[{\"n\":1}]} | rejected",
                "{\"ok\":true} | rejected",
                "fine | rejected"
            })
    void aSuccessMustSayWhatIsExpected(String reply, String expected) {
        kind("expect = { ok = true, \"/r/0/n\" = 1 }");
        server.answer(request -> Server.reply(200, reply));
        outbox.enqueue("--kind", "api");
        assertThat(outcome()).isEqualTo(expected);
    }

    @Test
    void aRequestThatTheLibraryRefusesParksAndHoldsNothingUp() {
        outbox.enqueue(url, "-d", "x", "--key", "k", "--kind", "a");
        Content trace = new Content("TRACE", url, Headers.NONE, Body.of("x"));
        long checksum = Checksum.of("k", new Lane("a", ""), trace).request();
        Raw.execute(outbox.store, "UPDATE operation SET method = 'TRACE', headers = '', checksum = id + " + checksum);
        outbox.feed("untyped", "enqueue", url, "--kind", "a", "-X", "OPTIONS", "-T", "-")
                .ok();
        assertThat(outbox.call("run").expect(1).err()).contains("#1 was rejected: it cannot be sent");
        assertThat(server.bodies()).containsExactly("untyped");
    }

    @Test
    void aRequestGoesOutAsItWasGiven() {
        outbox.enqueue(
                url + "//a%2Fb/../c?q=[1]|%zz",
                "-X",
                "PATCH",
                "-H",
                "X-Town: Málaga ☀",
                "-H",
                "X-Empty;",
                "-H",
                "Accept:",
                "-H",
                "Host: other.test",
                "-d",
                "x");
        outbox.call("run").ok();
        Server.Seen seen = server.requests().get(0);
        assertThat(List.of(seen.method(), seen.target())).containsExactly("PATCH", "//a%2Fb/../c?q=[1]|%zz");
        assertThat(seen.headers())
                .containsEntry("x-town", "Málaga ☀")
                .containsEntry("x-empty", "")
                .containsEntry("host", "other.test")
                .containsEntry("content-length", "1")
                .doesNotContainKeys("accept", "transfer-encoding", "upgrade");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 3_000_000})
    void gzipAndTheKeysHeaderFollowTheConfig(int size) throws IOException {
        kind("gzip = true", "key_header = \"X-Request-Id\"", "key_quoted = true");
        String body = "x".repeat(size);
        outbox.feed(body, "enqueue", "--kind", "api", "--key", "a\"b", "-d", "@-")
                .ok();
        outbox.call("run").ok();
        Server.Seen seen = server.requests().get(0);
        assertThat(new GZIPInputStream(seen.body().open())).hasContent(body);
        assertThat(seen.headers())
                .containsEntry("content-encoding", "gzip")
                .containsEntry("x-request-id", "\"a\\\"b\"")
                .doesNotContainKey("idempotency-key");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "403 | X-RateLimit-Remaining: 0 | unavailable",
                "400 | x-amzn-ErrorType: ThrottlingException | unavailable",
                "400 | x-amzn-ErrorType: ValidationException | rejected",
                "409 | Stripe-Should-Retry: true | retry",
                "500 | Stripe-Should-Retry: false | rejected",
                "200 | X-RateLimit-Remaining: 0 | done"
            })
    void aHeaderCanSayThatItIsAboutThePace(int status, String header, String expected) {
        server.answer(request -> Server.reply(status, "", header));
        outbox.enqueue(url, "-d", "x");

        assertThat(outcome()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "{\"data\":1} | done",
                "{\"errors\":null} | done",
                "{\"errors\":[]} | rejected",
                "{\"data\": | rejected"
            })
    void aCompressedReplyIsDecodedAndMayBeExpectedToLackAField(String reply, String expected) {
        kind("expect = { \"/errors\" = { absent = true } }");
        server.answer(request -> out -> {
            out.write("HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Encoding: gzip\r\n\r\n"
                    .getBytes(UTF_8));
            try (GZIPOutputStream gzip = new GZIPOutputStream(out)) {
                gzip.write(reply.getBytes(UTF_8));
            }
            return false;
        });
        outbox.enqueue("--kind", "api");

        assertThat(outcome()).isEqualTo(expected);
    }
}
