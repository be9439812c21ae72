package outbox.intake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.BlockStream;
import outbox.body.Body;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

class IntakeTest extends Scenario {
    private String body(long id) {
        return outbox.call("show", id, "--body").ok().out();
    }

    private static InputStream endless(int value) {
        return new BlockStream(() -> {}) {
            @Override
            protected byte[] next() {
                return String.valueOf((char) value).repeat(1 << 16).getBytes(UTF_8);
            }
        };
    }

    @Test
    void aKeyStaysKnownThroughDeliveryAndAmend() {
        server.answer(request -> Server.status(request.text().equals("a") ? 200 : 400));
        for (String name : List.of("a", "b", "c")) {
            outbox.enqueue(url, "--key", name, "-d", name);
        }
        outbox.call("run").expect(1);
        outbox.call("amend", 2, "-d", "mended").ok();
        assertThat(Stream.of("a", "b", "c")
                        .map(name -> outbox.enqueue(url, "-H", "Idempotency-Key: " + name, "-d", name)))
                .containsExactly(1L, 2L, 3L);
        assertThat(outbox.call("enqueue", url, "--key", "a", "-d", "other")
                        .expect(65)
                        .err())
                .contains("#1");
        assertThat(outbox.enqueue(url, "--kind", "another", "--key", "a", "-d", "other"))
                .isEqualTo(4);
    }

    @Test
    void aGeneratedKeyIsKnownToo() {
        outbox.enqueue(url, "-d", "x");
        String key = field(1, "key");
        outbox.call("run").ok();
        assertThat(outbox.enqueue(url, "--key", key, "-d", "x")).isEqualTo(1);
        outbox.call("enqueue", url, "--key", key, "-d", "y").expect(65);
        assertThat(outbox.call("show", "--key", key).ok().out()).startsWith("#1 delivered");
    }

    @Test
    void linesReadAlikeHoweverTheyWereSavedAndHoweverTheyArrive() {
        String longLine = "é".repeat(200_000);
        byte[] saved = ("\ufeffa\r\n\r\n \t\n" + longLine + "\r\nb\rc\n\ufeffd").getBytes(UTF_8);
        Random random = new Random(3);
        for (int most : new int[] {2, 1000, 1 << 20}) {
            InputStream trickle = new FilterInputStream(new ByteArrayInputStream(saved)) {
                @Override
                public int read(byte[] bytes, int offset, int length) throws IOException {
                    return in.read(bytes, offset, Math.min(length, 1 + random.nextInt(most)));
                }
            };
            assertThat(outbox.feed(trickle, "enqueue", url, "--lines").ok().ids().stream()
                            .map(this::body))
                    .containsExactly("a", longLine, "b", "c", "d");
        }
    }

    @Test
    void aLineIsStoredAsSoonAsItHasArrived() throws IOException {
        Pipe pipe = Pipe.open();
        InProcess.Running writer = outbox.start(Channels.newInputStream(pipe.source()), "enqueue", url, "--lines");
        pipe.sink().write(ByteBuffer.wrap("one\ntw".getBytes(UTF_8)));
        Driver.until(() -> outbox.count("pending") == 1);
        pipe.sink().write(ByteBuffer.wrap("o".getBytes(UTF_8)));
        pipe.sink().close();
        assertThat(writer.result().ok().ids().stream().map(this::body)).containsExactly("one", "two");
    }

    @Test
    void badLinesAreParkedByNumberAndFeedingTheFileAgainAddsNothing() {
        String lines =
                "{\"id\":1.50,\"at\":{\"till\":7}}\n\n{\"id\":\n{\"at\":{\"till\":7}}\n{\"id\":1.50,\"at\":{\"till\":8}}\n{\"id\":\"b\",\"at\":{\"till\":\"x\"}}";
        for (int round = 0; round < 2; round++) {
            Result result = outbox.feed(
                            lines,
                            "enqueue",
                            url,
                            "--lines",
                            "--json",
                            "--key-field",
                            "id",
                            "--group-field",
                            "/at/till")
                    .expect(65);
            assertThat(result.ids()).containsExactly(1L, 2L, 3L, 4L, 5L);
            assertThat(result.err())
                    .contains(
                            "line 3 ", "not JSON", "line 4 ", "no string or number at /id", "line 5 ", "other content");
        }
        assertThat(List.of(field(1, "key"), field(1, "group"), field(5, "key"), body(2)))
                .containsExactly("1.50", "7", "b", "{\"id\":");
        assertThat(outbox.count("parked")).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{", "{} {}", "{'a':1}", "[1,]", "nul", "\"open", "1 x", "{\"a\":NaN}"})
    void jsonMustBeExactlyOneValue(String text) {
        assertThat(outbox.call("enqueue", url, "--json", text).expect(65).err())
                .contains("not JSON")
                .doesNotContain("Source", "Feature");
        assertThat(outbox.store).doesNotExist();
    }

    @Test
    void onlyJsonLosesItsBom() throws IOException {
        file("saved", "\ufeff{}\r\n");
        assertThat(body(outbox.enqueue(url, "--json", "@saved"))).isEqualTo("{}\r\n");
        assertThat(body(outbox.enqueue(url, "-d", "@saved"))).isEqualTo("\ufeff{}\r\n");
    }

    @Test
    void eachLimitRefusesWhatIsJustPastIt() {
        outbox.enqueue(url, "--key", "k".repeat(255), "--json", "[".repeat(1000) + "]".repeat(1000));
        assertThat(outbox.call("enqueue", url, "--key", "k".repeat(256))
                        .expect(65)
                        .err())
                .contains("255");
        assertThat(outbox.call("enqueue", url, "--key", "é").expect(65).err()).contains("ASCII");
        assertThat(outbox.call("enqueue", url, "--json", "[".repeat(1001) + "]".repeat(1001))
                        .expect(65)
                        .err())
                .contains("1,000");
        assertThat(outbox.call("enqueue", url, "-H", "A: " + "x".repeat(66_000))
                        .expect(65)
                        .err())
                .contains("64 KiB");
        outbox.configure("max_size = \"9MiB\"");
        assertThat(outbox.feed(endless('x'), "enqueue", url, "-d", "@-")
                        .expect(74)
                        .err())
                .contains("max_size is 9 MiB");
        Result lines = outbox.feed(
                        new SequenceInputStream(Body.of("fine\n").open(), endless('x')), "enqueue", url, "--lines")
                .expect(65);
        assertThat(lines.err()).contains("line 2", "64 MiB");
        assertThat(lines.ids()).containsExactly(2L);
    }

    @ParameterizedTest
    @CsvSource({
        "-H, 'A: b\r\nC: d'",
        "-H, no colon",
        "-H, 'A b: c'",
        "-H, 'Transfer-Encoding: chunked'",
        "-H, 'Content-Length: 9'",
        "-X, 'GET /x'",
        "--group, 'a\nb'",
        "--kind, ''"
    })
    void whatCouldNeverBeSentIsRefused(String flag, String value) {
        outbox.call("enqueue", url, flag, value).expect(65);
        assertThat(outbox.store).doesNotExist();
    }

    @Test
    void replaceDropsOnlyItsOwnPendingTwinsAndNeverForARepeat() {
        outbox.enqueue(url + "/tank", "-d", "in flight");
        claimAndDie();
        outbox.enqueue(url + "/tank", "-d", "old", "--key", "old");
        outbox.enqueue(url + "/pump", "-d", "other");
        outbox.enqueue(url + "/tank", "-d", "new", "--replace");
        outbox.enqueue(url + "/tank", "-d", "old", "--key", "old", "--replace");
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(1L, 3L, 4L);
    }

    @Test
    void aFullKindRefusesAndKeepsWhatItHas() {
        kind("max_pending = 3");
        Result result = outbox.feed("a\nb\nc\nd\ne", "enqueue", "--kind", "api", "--lines")
                .expect(74);
        assertThat(result.ids()).containsExactly(1L, 2L, 3L);
        assertThat(result.err()).contains("line 4", "max_pending");
        outbox.enqueue(url);
    }

    @Test
    void dropOldestSparesABatchThatMayHaveBeenAppliedAndSaysWhatItTook() {
        server.answer(request -> Server.status(504));
        kind("max_size = 6", "overflow = \"drop-oldest\"", "batch = {}");
        outbox.enqueueLines(List.of("1", "2"), "--kind", "api");
        outbox.call("run").expect(75);
        assertThat(outbox.feed("33\n44\n55", "enqueue", "--kind", "api", "--lines")
                        .ok()
                        .err())
                .contains("dropped the oldest 1 operation");
        outbox.call("enqueue", "--kind", "api", "-d", "7777777").expect(74);
        assertThat(outbox.call("list", "--ids").ids()).containsExactly(1L, 2L, 4L, 5L);
        assertThat(outbox.count("dropped")).isEqualTo(1);
    }

    @Test
    void stampingAddsWhatIsMissingAndLeavesEveryOtherByte() {
        kind("stamp = { id = \"key\", at = \"time\" }");
        String given = "{ \"é\": 1.50, \"at\": null, \"in\": {\"id\": 1} }\n";
        long id = outbox.enqueue("--kind", "api", "--key", "k", "--json", given);
        assertThat(body(id)).isEqualTo("{ \"é\": 1.50, \"at\": null, \"in\": {\"id\": 1} ,\"id\":\"k\"}\n");
        assertThat(outbox.enqueue("--kind", "api", "--key", "k", "--json", given))
                .isEqualTo(id);
        assertThat(body(outbox.enqueue("--kind", "api", "--json", "{\"a\":\"" + "x".repeat(300_000) + "\"}")))
                .contains("x\",\"id\":\"")
                .endsWith("Z\"}");
        outbox.call("enqueue", "--kind", "api", "--json", "[]").expect(65);
    }

    @Test
    void theDeviceStaysAndTheSessionRotatesAfterThirtyIdleMinutes() {
        kind("stamp = { device = \"device\", session = \"session\" }");
        List<JsonNode> stamps = new ArrayList<>();
        for (int minutes : new int[] {0, 29, 29, 31}) {
            outbox.clock.advance(Duration.ofMinutes(minutes));
            stamps.add(outbox.call("show", outbox.enqueue("--kind", "api", "--json", "{}"), "--body")
                    .row());
        }
        assertThat(stamps.subList(0, 3)).containsOnly(stamps.get(0));
        assertThat(stamps.get(3).get("device")).isEqualTo(stamps.get(0).get("device"));
        assertThat(stamps.get(3).get("session")).isNotEqualTo(stamps.get(0).get("session"));
    }
}
