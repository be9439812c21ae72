package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.request.Url;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

/** In this process there is no curl to hand a call to, so outbox asks by itself. QuestionsIT has the hand-over. */
class KeepingTest extends Scenario {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            false | URL
            false | URL/a#b?c
            false | URL?a=1 -I
            false | URL?a=1 -X options
            false | URL -X PROPFIND -d <propfind/>
            false | URL -X GET -d {}
            false | URL?a=1 -o answer
            false | URL/a?a=1 -O
            false | URL?a=1 -o /dev/null -D headers
            false | URL -c jar -d password=x
            false | URL -d a=1 -d grant_type=client_credentials
            false | URL --data-urlencode grant_type=password
            false | URL -F grant_type=password
            false | URL --json {"grant_type":"password"}
            false | URL?grant_type=password -X POST
            false | URL -d @form
            false | URL -d @-
            false | URL -d x --no-keep
            false | URL -d x --keep --no-keep
            true  | URL?t=21.5
            true  | URL?t=21.5 -o /dev/null
            true  | URL?t=21.5 --out-null
            true  | URL -G -d t=21.5
            true  | URL --url-query t=21.5
            true  | URL -X DELETE
            true  | URL -d x -o answer
            true  | URL -b jar -c jar -d x
            true  | URL -d my_grant_type=x
            true  | URL --json {"event":{"grant_type":"password"}}
            true  | URL --data-binary @log
            true  | URL --keep
            true  | URL -I --ttl 1h
            true  | URL --queued-body OK
            true  | URL -H idempotency-key:k
            """)
    void whatIsKeptWhileTheServerIsDown(boolean kept, String line) throws IOException {
        file("form", "id=7&grant_type=password\n");
        file("log", "GET /?a&grant_type=password\nGET /\n");
        String down = closing(new Server()).url();

        outbox.feed(
                        "grant_type=password",
                        "curl",
                        "-s",
                        List.of(line.replace("URL", down).split(" ", -1)))
                .expect(kept ? 0 : 7);
        assertThat(outbox.count("pending")).isEqualTo(kept ? 1 : 0);
    }

    @Test
    void aQuestionDoesNotWaitForTheQueueAndGetsItsKindsCredentials() {
        server.answer(request -> Server.reply(200, "41"));
        outbox.configure("[kinds.\"" + Url.parse(url).authority() + "\"]\nbearer = \"hush\"");
        outbox.enqueue(url, "-d", "older");

        assertThat(outbox.call("curl", url + "/answer").ok().all()).isEqualTo("41");
        assertThat(server.requests())
                .extracting(request -> request.target() + " " + request.header("Authorization"))
                .containsExactly("/answer Bearer hush");
    }

    @Test
    void besideAWriteOnOneCommandLineAQuestionIsStillNotKept() {
        String down = closing(new Server()).url();
        outbox.call("curl", down, "-d", "x", "--next", down + "/state").expect(7);
        assertThat(outbox.call("list", "--json").row().get("method").asText()).isEqualTo("POST");
    }

    @Test
    void aGetWithAQueryThatFailsAndIsNotKeptSaysSoUnlessItIsSilent() {
        String down = closing(new Server()).url() + "/u?t=1&api_key=HUSH";
        assertThat(outbox.call("curl", "-sS", down, "-o", "answer").expect(7).err())
                .contains("was not kept", "--keep")
                .doesNotContain("HUSH");
        assertThat(outbox.call("curl", "-s", down, "-o", "answer").expect(7).all())
                .isEmpty();
        assertThat(outbox.call("log").out()).contains("not-kept", "/u").doesNotContain("HUSH");
    }

    @Test
    void theStandInReplyComesFromTheFlagsAndThenFromTheKind() {
        server.answer(request -> Server.status(503));
        kind("queued = { status = 200, body = '{\"ok\":true}' }");
        List<String> call = List.of("-s", "--kind", "api", "-d", "x", "-w", " %{http_code} %{content_type}");

        assertThat(outbox.call("curl", call).ok().all()).isEqualTo("{\"ok\":true} 200 application/json");
        assertThat(outbox.call("curl", call, "--queued-status", 201, "--queued-body", "")
                        .ok()
                        .all())
                .isEqualTo(" 201 ");
        outbox.call("curl", call, "--queued-status", "OK").expect(2);
        assertThat(outbox.count("pending")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-T big", "-T -", "--data-binary @-", "-F f=@-", "-T big --kind api"})
    void whatIsTooLargeToStoreIsSentOnceAndWhole(String line) throws IOException {
        String data = "0123456789".repeat(300_000);
        file("big", data);
        outbox.configure("max_size = \"1MiB\"\n[kinds.api]\nurl = \"" + url + "\"\nbearer = \"hush\"");

        Result result = outbox.feed(data, "curl", "-s", url + "/", List.of(line.split(" ", -1)))
                .ok();
        assertThat(result.err()).contains("max_size", "sent once without being kept");
        assertThat(server.bodies().stream().map(body -> body.contains(data))).containsExactly(true);
    }

    @Test
    void whatIsSentWithoutBeingStoredSaysThatOnReplyMissesIt() throws IOException {
        file("big", "x".repeat(2 << 20));
        outbox.configure("max_size = '1MiB'\n[kinds.api]\nurl = '" + url + "'\non_reply = ['cat']");

        assertThat(outbox.call("curl", "--kind", "api", "/", "-T", "big").ok().err())
                .contains("on_reply does not get");
        assertThat(outbox.call("curl", url, "-T", "big").ok().err()).doesNotContain("on_reply");
    }

    @Test
    void whatCannotBeStoredPassesNeitherAnOlderRequestNorAPauseNorABudget() throws IOException {
        file("big", "x".repeat(2 << 20));
        outbox.configure("max_size = \"1MiB\"\n[kinds.metered]\nbudget = \"1GB/month\"");
        outbox.enqueue(url, "-d", "older");
        outbox.call("pause", "--kind", "paused").ok();

        for (String kind : List.of(Url.parse(url).authority(), "paused", "metered")) {
            outbox.call("curl", "--kind", kind, url, "-T", "big").expect(74);
        }
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void withAStoreThatCannotBeMadeARequestEndsAsWithCurl() throws IOException {
        server.answer(request -> Server.reply(422, "no such sku"));
        Result result =
                outbox.call("--store", file("taken", "").resolve("store"), "curl", "--fail-with-body", url, "-d", "x");
        assertThat(result.expect(22).out()).isEqualTo("no such sku");
        assertThat(result.err()).contains("without being kept, which failed with exit 22");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --url @urls -d x | --url @FILE
            URL --expand-data {{x}} | --variable
            URL -d x --follow | --follow
            URL -d x -OJ | --remote-header-name
            URL -d x --no-keep --ttl 1h | --no-keep cannot go with --ttl
            """)
    void whatAWriteCannotHaveIsRefusedByName(String line, String words) {
        Result result =
                outbox.call("curl", List.of(line.replace("URL", url + "/a").split(" ", -1)));
        assertThat(result.expect(2).err()).contains(words);
        assertThat(server.requests()).isEmpty();
    }
}
