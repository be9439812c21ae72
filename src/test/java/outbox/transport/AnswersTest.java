package outbox.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Authority;
import outbox.support.Driver;
import outbox.support.Scenario;
import outbox.support.Server;

/** What a server's habits mean: redirects after a form, a 200 that says no, and errors that will pass. */
class AnswersTest extends Scenario {
    private static final Server.Reply THANKS = Server.reply(303, "", "Location: /thanks");

    private void cron(int runs) {
        for (int run = 0; run < runs; run++) {
            outbox.call("run");
            outbox.clock.advance(Duration.ofMinutes(10));
        }
    }

    private void answerWrites(Server.Reply reply) {
        server.answer(request -> request.method().equals("GET") ? Server.status(404) : reply);
    }

    private String lastOutcome() {
        JsonNode history = outbox.show(1).get("history");
        return history.get(history.size() - 1).get("outcome").asText();
    }

    @ParameterizedTest
    @CsvSource({"POST, 302, /thanks", "POST, 303, /form", "PATCH, 303, /", "DELETE, 302, /list"})
    void eachFormThatRedirectsIsSentOnceAndParksAsUncertain(String method, int status, String location) {
        server.answer(request -> request.method().equals("GET")
                ? Server.reply(302, "", "Location: /home")
                : Server.reply(status, "", "Location: " + location));
        outbox.enqueueLines(Driver.numbers(5), url + "/form", "-X", method);

        cron(4);

        assertThat(server.bodies()).isEqualTo(Driver.numbers(5));
        assertThat(outbox.call("list", "--json").rows()).hasSize(5).allSatisfy(row -> {
            assertThat(row.get("parked_reason").asText()).isEqualTo("uncertain");
            assertThat(row.get("last_error").asText()).contains("statuses = { done = [" + status + "] }");
        });
    }

    @Test
    void aRedirectAtAnAddressThatHasDeliveredIsAnOutage() {
        outbox.call("send", url, "-d", "first").ok();
        answerWrites(THANKS);
        outbox.enqueue(url, "-d", "second");
        cron(3);

        answerWrites(Server.OK);
        cron(1);

        assertThat(outbox.state(2)).isEqualTo("delivered");
    }

    @ParameterizedTest
    @CsvSource({
        "PUT, 302, PUT, x",
        "PATCH, 302, PATCH, x",
        "DELETE, 302, DELETE, x",
        "POST, 302, GET, ''",
        "PUT, 303, GET, ''"
    })
    void a302TurnsOnlyAPostIntoAGet(String method, int status, String then, String body) {
        server.inTurn(Server.reply(status, "", "Location: /new"), Server.status(204));

        outbox.call("send", "-L", url + "/old", "-X", method, "-d", "x").ok();

        Server.Seen last = server.requests().get(1);
        assertThat(List.of(last.method(), last.target(), last.text())).containsExactly(then, "/new", body);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XPUT -dx", "-XDELETE"})
    void aWriteThatA302LeadsToALoginIsNoDelivery(String flags) {
        server.answer(request -> switch (request.target()) {
            case "/old" -> Server.reply(302, "", "Location: /login");
            case "/login" -> Server.PAGE;
            default -> Server.status(404);
        });

        outbox.call("send", "-L", url + "/old", List.of(flags.split(" ", -1))).expect(1);

        assertThat(field(1, "parked_reason")).isEqualTo("uncertain");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                           | {"n":1}      | {"ok":false}                | rejected
            ''                           | {"n":1}      | {"n":1, "success": false}   | rejected
            ''                           | {"n":1}      | {"errors":true,"items":[]}  | rejected
            ''                           | {"ok":true}  | {"ok":false}                | rejected
            ''                           | {"ok":false} | {"ok":false,"id":1}         | done
            ''                           | {"n":1}      | {"ok":true,"muted":false}   | done
            ''                           | {"n":1}      | {"data":{"ok":false}}       | done
            ''                           | {"n":1}      | {"ok":"false","errors":[1]} | done
            expect = {}                  | {"n":1}      | {"ok":false}                | done
            expect = { n = 1 }           | {"n":1}      | {"ok":false,"n":1}          | done
            expect = { "" = "OK" }       | {"n":1}      | OK                          | done
            expect = { "" = 1 }          | {"n":1}      | 1 row was bad               | rejected
            retry_if = { "/s" = "BUSY" } | {"n":1}      | {"s":"BUSY","ok":false}     | retry
            retry_if = { "/s" = "BUSY" } | {"n":1}      | {"s":"DONE"}                | done
            retry_if = { "/s" = "BUSY" } | {"n":1}      | BUSY                        | done
            retry_if = { "" = "BUSY" }   | {"n":1}      | BUSY                        | retry
            retry_if = { "" = 0 }        | {"n":1}      | 0                           | retry
            retry_if = { "" = 0 }        | {"n":1}      | 17                          | done
            """)
    void aSuccessMaySayNoOrNotNow(String config, String sent, String reply, String expected) {
        kind(config);
        answerWrites(Server.reply(200, reply));
        outbox.enqueue("--kind", "api", "--json", sent);

        outbox.call("run");

        assertThat(lastOutcome()).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "423, X-Any: 1, retry",
        "400, X-RateLimit-Remaining: 0, rejected",
        "422, RateLimit-Remaining: 0, rejected",
        "413, X-RateLimit-Remaining: 0, rejected",
        "422, Retry-After: 5, unavailable"
    })
    void onlyWhatWillPassWaits(int status, String header, String expected) {
        answerWrites(Server.reply(status, "", header));
        outbox.enqueue(url, "-d", "x");

        outbox.call("run");

        assertThat(lastOutcome()).isEqualTo(expected);
    }

    @Test
    void aGatewaysPageUnderA400IsAnOutageIfEverythingGetsIt() {
        answerWrites(
                Server.reply(400, "<html><title>400 The SSL certificate error</title>", "Content-Type: text/html"));
        outbox.enqueueLines(Driver.numbers(8), url);
        cron(4);
        assertThat(outbox.count("pending")).isEqualTo(8);

        answerWrites(Server.OK);
        cron(1);

        assertThat(server.bodies()).endsWith(Driver.numbers(8).toArray(String[]::new));
    }

    @Test
    void anAddressHasWorkedWhateverTheFilesNameTheReadingOrTheTimeout() throws IOException {
        List<List<Object>> before = List.of(
                List.of(url + "/dir/", "-T", file("a.jpg", "a"), "--kind", "files"),
                List.of(url + "/log?t=20", "--kind", "readings"),
                List.of(url, "-d", "x", "--kind", "slow"));
        before.forEach(call -> outbox.call("send", call).ok());
        server.answer(request -> Server.status(403));

        outbox.call("send", url + "/dir/", "-T", file("b.jpg", "b"), "--kind", "files")
                .ok();
        outbox.call("send", url + "/log?t=21", "--kind", "readings").ok();
        outbox.call("send", url, "-d", "x", "--kind", "slow", "--connect-timeout", 5)
                .ok();
        outbox.call("send", url + "/typo/", "-T", file("b.jpg", "b"), "--kind", "files", "--group", "g")
                .expect(1);

        assertThat(outbox.count("pending")).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource({"500, true", "400, true", "502, false"})
    void aBatchThatFailsWhileOthersAreAcceptedIsHalvedUnlessItMayHaveBeenApplied(int status, boolean halved) {
        kind("batch = { format = \"lines\", size = 4 }");
        server.answer(request ->
                request.text().contains("bad") ? Server.reply(status, "<html>Oops</html>") : Server.status(204));
        outbox.enqueueLines(List.of("0", "bad", "2", "3", "4", "5", "6", "7"), "--kind", "api");

        cron(30);

        assertThat(outbox.count("delivered")).isEqualTo(halved ? 7 : 4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFormThatHasSaidYesWithAPageOrThroughItsRedirectIsStillSentOnce(boolean followed) {
        server.answer(request -> switch (request.method() + " " + request.target() + request.text()) {
            case "POST /formfirst" -> followed ? THANKS : Server.PAGE;
            case "POST /formsecond" -> THANKS;
            case "GET /thanks" -> Server.OK;
            default -> Server.status(404);
        });
        outbox.call("send", "-L", url + "/form", "-d", "first").ok();
        outbox.enqueue(url + "/form", "-d", "second");

        cron(3);

        assertThat(server.bodies()).containsExactly("first", "second");
    }

    @Test
    void aRequestThatHasBecomeAGetIsNeverSentAgain() {
        kind("retry_if = { status = \"RUNNING\" }");
        server.answer(
                request -> request.method().equals("GET") ? Server.reply(200, "{\"status\":\"RUNNING\"}") : THANKS);
        outbox.enqueue("--kind", "api", "-L", "-d", "job");

        cron(3);

        assertThat(server.bodies()).containsExactly("job");
    }

    @Test
    void aReplyThatBreaksOffMayHaveBeenAboutToSayNotNow() {
        kind("retry_if = { status = \"BUSY\" }");
        answerWrites(out -> {
            out.write("HTTP/1.1 200 OK\r\nContent-Length: 17\r\n\r\n{\"status\":".getBytes(UTF_8));
            return false;
        });
        outbox.enqueue("--kind", "api", "-d", "x");

        outbox.call("run").expect(75);

        assertThat(field(1, "may_have_been_applied")).isEqualTo("true");
    }

    @ParameterizedTest
    @CsvSource({"302, '', -s", "302, 'statuses = { done = [302] }', -s", "303, '', -L"})
    void underTlsASiteThatRedirectsEveryPathToOnePlaceHasTakenNothing(int status, String config, String flag)
            throws Exception {
        Authority authority = new Authority();
        Authority.writePem(directory.resolve("ca.pem"), authority.certificate);
        Server site = closing(new Server().start(authority.serverContext("127.0.0.1"), false));
        site.answer(request ->
                request.target().equals("/closed") ? Server.PAGE : Server.reply(status, "", "Location: /closed"));
        outbox.configure("[defaults]\ntls = { ca = \"../ca.pem\" }\n" + config);
        outbox.enqueue(site.url() + "/form", "-d", "x", flag);

        cron(3);

        assertThat(outbox.state(1)).isEqualTo("pending");
        assertThat(site.bodies()).containsExactly("x");
    }
}
