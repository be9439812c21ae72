package outbox.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class CurlTest extends Scenario {
    @Test
    void whatStaysQueuedReadsAsAnEmpty202AndSilenceIsKept() throws IOException {
        server.answer(request -> Server.reply(500, "not for the script"));
        Path reply = file("reply", "yesterday");

        Result result = outbox.call("curl", "-fsS", url, "-d", "x", "-o", reply, "-D", "-", "-w", "%{http_code}")
                .ok();

        assertThat(result.all()).isEqualTo("HTTP/1.1 202 Accepted\r\nContent-Length: 0\r\nOutbox-Id: 1\r\n\r\n202");
        assertThat(reply).isEmptyFile();
    }

    @Test
    void withoutCurlAQuestionThatFailsLeavesItsFileAndTheQueueAlone() throws IOException {
        Path prices = file("prices", "yesterday");
        server.inTurn(
                Server.DROP,
                Server.HANG,
                out -> {
                    out.write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf".getBytes(UTF_8));
                    return false;
                },
                Server.status(503));

        outbox.call("curl", "-o", prices, closing(new Server()).url()).expect(7);
        for (int code : new int[] {52, 28, 18, 22}) {
            outbox.call("curl", "-f", "-m", "1", "-o", prices, url).expect(code);
        }

        assertThat(prices).hasContent("yesterday");
        assertThat(outbox.count("pending") + outbox.count("parked")).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRequestThatParksWithoutAReplyExitsWithItsCauseWhoeverTriedIt(boolean besideARunner) {
        server.answer(request -> Server.DROP);
        kind("max_attempts = 1");
        if (besideARunner) {
            closing(outbox.startRunner("--watch"));
        }

        outbox.call("curl", "--kind", "api", "-H", "Idempotency-Key: k", url, "-d", "x")
                .expect(52);
        outbox.call("curl", "--kind", "api", "-H", "Idempotency-Key: k", url, "-d", "x")
                .expect(52);

        assertThat(outbox.state(1)).isEqualTo("parked");
        assertThat(server.writes()).hasSize(1);
    }

    @Test
    void aProxysWordsDoNotChooseTheExitCode() throws IOException {
        server.answer(request -> out -> {
            out.write("HTTP/1.1 403 cannot resolve that\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
            return false;
        });

        Result result = outbox.call("curl", "-x", server.url(), "-o", file("prices", ""), "https://a.invalid/");

        assertThat(result.expect(56).err()).contains("answered 403 cannot resolve that");
    }

    @ParameterizedTest
    @CsvSource({"--ntlm, 2", "--bogus, 2", "-d@missing, 26", "ftp://a.invalid/, 1", "http://a.invalid/[x, 3"})
    void oneBadWordStoresNothing(String word, int code) {
        assertThat(outbox.call("curl", "-s", url, "-d", "x", word).expect(code).err())
                .isNotEmpty();

        assertThat(outbox.call("list", "--state", "all", "--ids").out()).isEmpty();
    }

    @Test
    void optionsArePartOfTheRequestAndTheirSecretsLeaveWithIt() throws IOException {
        kind("batch = {}");
        List<String> proxied = List.of("--kind", "api", "-x", url, "-U", "me:HUSH", "--json");
        outbox.enqueue(proxied, "1", "--key", "k");
        outbox.enqueue("--kind", "api", "--json", "2");
        outbox.call("enqueue", "--kind", "api", "--json", "1", "--key", "k").expect(65);
        assertThat(outbox.call("show", 1).out()).contains("proxy_user").doesNotContain("HUSH");

        String export = outbox.call("export").out();
        outbox.call("discard", 1, 2).ok();
        outbox.feed(export, "import", "--force", "-").ok();
        outbox.call("run").ok();

        assertThat(server.bodies()).containsExactly("[1]", "[2]");
        assertThat(server.requests())
                .extracting(request -> request.header("Proxy-Authorization") != null)
                .containsExactly(true, false);
        assertThat(outbox.storedBytes()).doesNotContain("HUSH");
    }

    @Test
    void theConfigsCredentialsGoNeitherWithInsecureNorToAnotherOriginAndVerboseMasksOurs() {
        Server other = closing(new Server().start());
        server.answer(request ->
                request.target().equals("/moved") ? Server.reply(308, "", "Location: " + other.url()) : Server.OK);
        kind("bearer = \"hush\"");

        outbox.call("curl", "--kind", "api", "-k", "-d", "x").ok();
        Result moved = outbox.call("curl", "--kind", "api", "-vL", "/moved", "-H", "X-Api-Key: HUSH", "-d", "y")
                .ok();

        assertThat(server.requests())
                .extracting(request -> request.header("Authorization"))
                .containsExactly(null, "Bearer hush");
        assertThat(other.requests().get(0).headers())
                .doesNotContainKeys("authorization", "x-api-key")
                .containsEntry("idempotency-key", field(2, "key"));
        assertThat(moved.err()).contains("< HTTP/1.1 308", "> X-Api-Key").doesNotContain("HUSH");
    }

    @ParameterizedTest
    @CsvSource({"302, 200, uncertain", "302, 503, uncertain", "303, 200, null", "303, 500, null"})
    void onlyA302ThatEndsInAPageMayBeALogin(int first, int second, String reason) {
        server.answer(request -> switch (request.target()) {
            case "/in" -> Server.reply(first, "", "Location: /next");
            case "/next" -> Server.reply(second, "<html>Hello</html>");
            default -> Server.status(404);
        });

        assertThat(outbox.call("curl", "-L", url + "/in", "-d", "x").ok().out()).contains("Hello");
        assertThat(List.of(outbox.state(1), field(1, "parked_reason")))
                .containsExactly(reason.equals("null") ? "delivered" : "parked", reason);
    }

    @ParameterizedTest
    @CsvSource({"br, CwGAdGVhAw==", "zstd, KLUv/QBYGQAAdGVh", "deflate, K0lNBAA="})
    void aCompressedReplyIsPrintedDecoded(String coding, String base64) {
        server.answer(request -> out -> {
            out.write(("HTTP/1.1 200 OK\r\nContent-Encoding: " + coding + "\r\n\r\n").getBytes(UTF_8));
            out.write(Base64.getDecoder().decode(base64));
            return false;
        });

        assertThat(outbox.call("curl", "--compressed", url).ok().out()).isEqualTo("tea");
    }

    @ParameterizedTest
    @CsvSource({"303, delivered", "302, parked"})
    void aRequestIsNotSentAgainBecauseItsResultCannotBeFetched(int status, String state) {
        String closed = closing(new Server()).url();
        server.answer(request -> request.target().equals("/pay")
                ? Server.reply(status, "", "Location: " + closed + "/?token=HUSH", "Set-Cookie: id=7")
                : Server.status(404));

        Result result = outbox.call("curl", "--keep", "-vL", "-c", "-", url + "/pay", "-d", "x");

        assertThat(result.all()).contains("\tid\t7").doesNotContain("HUSH");
        assertThat(outbox.state(1)).isEqualTo(state);
    }

    @Test
    void aReplyThatBreaksOffExitsAsFromCurlAndItsRequestIsDelivered() {
        server.answer(request -> out -> {
            out.write("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf".getBytes(UTF_8));
            return false;
        });

        assertThat(outbox.call("curl", "-s", url, "-d", "x").expect(18).all()).isEqualTo("half");
        assertThat(outbox.state(1)).isEqualTo("delivered");
    }

    @Test
    void aQueryFromAPipeReachesEachUrl() {
        outbox.feed("a b", "curl", "--url-query", "q@-", "-d", "x", url, url).ok();

        assertThat(server.requests())
                .hasSize(2)
                .allMatch(request -> request.target().endsWith("?q=a+b"));
    }

    @Test
    void aNetrcFromAPipeLogsInAtEachUrl() {
        outbox.feed("default login me password hush", "curl", "--netrc-file", "-", "-d", "x", url, url)
                .ok();

        assertThat(server.requests())
                .extracting(request -> request.header("Authorization"))
                .containsExactly("Basic bWU6aHVzaA==", "Basic bWU6aHVzaA==");
    }

    @Test
    void aCookieThatOneReplySetsGoesWithTheNextRequest() throws IOException {
        server.inTurn(Server.reply(200, "", "Set-Cookie: id=7; Path=/"), Server.OK);

        outbox.call("curl", "-b", file("jar", ""), "-d", "x", url, url).ok();

        assertThat(server.requests().get(1).header("Cookie")).isEqualTo("id=7");
    }
}
