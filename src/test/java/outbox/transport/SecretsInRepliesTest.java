package outbox.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Scenario;
import outbox.support.Server;

/** What a reply repeats or hands out is not kept or shown by default. */
class SecretsInRepliesTest extends Scenario {
    private static final String TOKEN = "HUSH-HUSH-HUSH";

    private static Server.Reply gzipped(int status, String text, int bytesCut) {
        byte[] packed = Gzip.of(Body.of(text)).bytes();
        return out -> {
            out.write(("HTTP/1.1 " + status + " X\r\nContent-Encoding: gzip\r\n\r\n").getBytes(UTF_8));
            out.write(packed, 0, packed.length - bytesCut);
            return false;
        };
    }

    @ParameterizedTest
    @CsvSource({"200, 0", "422, 0", "200, 6"})
    void aCompressedEchoIsKeptDecodedAndWithoutTheSecret(int status, int bytesCut) throws IOException {
        kind("bearer = { env = \"TOKEN\" }");
        outbox.environment.put("TOKEN", TOKEN);
        server.answer(request -> gzipped(status, "{\"got\":\"" + request.header("Authorization") + "\"}", bytesCut));
        outbox.enqueue("--kind", "api", "-d", "x");

        outbox.call("run");

        assertThat(outbox.call("show", 1, "--reply", "--reveal").out()).isEqualTo("{\"got\":\"Bearer ***\"}");
        assertThat(outbox.storedBytes()).doesNotContain(TOKEN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\":7,\"access_token\": \"a&b\\\"HUSH\"}",
                "id=7&oauth_token=HUSH",
                "{\"id\":7,\"tokens\": [\"a\",\"HUSH\"]}",
                "<R><Id>7</Id><SessionToken>HUSH</SessionToken></R>",
                "{\"id\":7,\"upload\":\"https://a.test/x?sig=HUSH\"}"
            })
    void showMasksAReplysTokensByNameUnlessAskedNotTo(String reply) {
        server.answer(request -> Server.reply(200, reply));
        outbox.call("send", url, "-d", "x").ok();

        for (List<String> form : List.of(List.<String>of(), List.of("--json"), List.of("--reply"))) {
            assertThat(outbox.call("show", 1, form).ok().out()).contains("***").doesNotContain("HUSH");
            assertThat(outbox.call("show", 1, form, "--reveal").ok().out()).contains("HUSH");
        }
    }

    @Test
    void anErrorKeepsTheFieldsThatItNamesAndNoToken() {
        server.answer(request -> Server.reply(422, "{\"key\":\"sku\",\"token\":\"hunter2\"}"));

        outbox.call("send", url, "-d", "x").expect(1);

        assertThat(field(1, "last_error")).isEqualTo("422 {\"key\":\"sku\",\"token\":\"***\"}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "keep_delivered = \"1d\"", "batch = { size = 5 }"})
    void discardingADeliveredOperationRemovesItsReplyOnce(String config) throws IOException {
        kind(config);
        server.answer(request -> Server.reply(200, "{\"t\":\"" + TOKEN + "\",\"pad\":\"" + "x".repeat(5000) + "\"}"));
        outbox.call("send", "--kind", "api", "--json", "{}").ok();

        assertThat(outbox.call("discard", "--all", "--state", "delivered").ok().out())
                .startsWith("1 operation");
        assertThat(outbox.call("discard", "--all", "--state", "delivered").ok().out())
                .startsWith("0 operations");

        assertThat(outbox.storedBytes()).doesNotContain(TOKEN);
        long late = outbox.enqueue(url + "/{{t}}", "--bind", "t=1:/t");
        assertThat(field(late, "last_error")).contains("no longer kept");
    }

    @Test
    void aValueBindsTheSameWhetherItsParentWasDeliveredBeforeOrAfter() {
        server.answer(request -> Server.reply(200, "{\"echo\":\"" + TOKEN + "\"}"));
        outbox.enqueue(url, "-d", "x", "-H", "X-Api-Key: " + TOKEN);
        long early = outbox.enqueue(url + "/{{e}}", "--bind", "e=1:/echo");
        outbox.call("run").expect(1);

        long late = outbox.enqueue(url + "/{{e}}", "--bind", "e=1:/echo");

        assertThat(field(early, "last_error")).contains("repeats a secret").isEqualTo(field(late, "last_error"));
    }

    @Test
    void anIdleResidentRunnerLetsGoOfWhatWasKeptOnTime() {
        kind("keep_delivered = \"10m\"");
        outbox.call("send", "--kind", "api", "-d", TOKEN).ok();
        try (InProcess.Running runner = outbox.startRunner("--watch")) {
            Driver.until(() -> runner.err().contains("watching"));
            assertThat(outbox.call("show", 1, "--body").out()).isEqualTo(TOKEN);

            outbox.clock.advance(Duration.ofMinutes(11));

            Driver.until(() -> outbox.call("show", 1, "--body").code() == 65);
        }
    }
}
