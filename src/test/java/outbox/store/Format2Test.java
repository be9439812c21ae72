package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.store.files.Locks;
import outbox.store.tables.Schema;
import outbox.support.Fixture;
import outbox.support.Raw;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Server;

/** The fixture is a store that 0.2.0 wrote, with its listing and its export. It must never be written again. */
class Format2Test extends Scenario {
    private static final Instant LEFT_AT = Instant.parse("2026-12-31T15:27:43Z");

    @BeforeEach
    void unpack() throws IOException {
        Fixture.unpack("format-2.zip", directory);
        server.answer(request -> Server.reply(200, "{\"id\":78}"));
        outbox.clock.jump(Duration.between(outbox.clock.now(), LEFT_AT));
        outbox.configure("""
                [defaults]
                url = "%s"
                [kinds.plain]
                budget = "1MiB/month"
                [kinds.kept]
                keep_delivered = "7d"
                """.formatted(url));
    }

    @Test
    void itOpensWholeAndNothingIsSaid() throws IOException {
        Fixture.assertOpensWhole(
                outbox,
                Files.readString(directory.resolve("list.jsonl")),
                Files.readString(directory.resolve("export.jsonl")),
                10);
    }

    @Test
    void itsExportImportsAnywhere() {
        assertThat(outbox.call("import", "export.jsonl").ok().out()).startsWith("0 operations imported, 10 already");
        assertThat(outbox.call("import", "export.jsonl", "--store", "other")
                        .ok()
                        .out())
                .startsWith("10 operations imported");
    }

    @Test
    void keysRepliesCheckpointsAndSpendingCarryOver() {
        assertThat(outbox.enqueue("/ok", "--kind", "plain", "--key", "given", "-d", "delivered"))
                .isEqualTo(1);
        outbox.call("enqueue", "/ok", "--kind", "plain", "--key", "gone", "-d", "discarded")
                .expect(65);
        assertThat(field(9, "uploaded_bytes")).isEqualTo("1048576");
        assertThat(outbox.call("status", "--json").out()).contains("\"used_bytes\":5749");

        assertThat(outbox.enqueue("/{{id}}", "--kind", "kept", "--bind", "id=1:/id"))
                .isEqualTo(14);
        outbox.call("run", "--kind", "kept").ok();
        assertThat(server.requests()).extracting(Server.Seen::target).containsExactly("/77");
    }

    @Test
    void allOfItGoesUnderItsOldKeys() {

        outbox.call("pause", "--kind", "tus").ok();
        outbox.call("run", "--kind", "plain").expect(75);
        assertThat(server.requests()).isEmpty();

        outbox.call("resume", "--kind", "plain").ok();
        outbox.call("retry", 2, 3, "--state", "delivered").ok();
        outbox.clock.advance(Duration.ofMinutes(2));
        outbox.call("run").expect(75);

        assertThat(server.writes().stream().map(seen -> seen.target() + " " + seen.text() + " " + seen.key()))
                .containsExactlyInAnyOrder(
                        "/ok kept " + field(2, "key"),
                        "/422 rejected " + field(3, "key"),
                        "/child orphan " + field(4, "key"),
                        "/502 [1,2,3] " + field(6, "batch_key"),
                        "/hang flying " + field(10, "key"),
                        "/ok parent " + field(11, "key"),
                        "/forms/78 follower " + field(12, "key"),
                        "/ok " + "x".repeat(40_000) + " " + field(13, "key"));
    }

    @Test
    @Tag("slow")
    void whicheverPageIsRuinedOnlyItsOwnRowsAreLostAndTheRestIsAWorkingQueue() throws IOException {
        Path database = outbox.store.resolve("outbox.db");
        byte[] sound = Files.readAllBytes(database);
        int losses = 0;
        for (int start = 0; start < sound.length; start += Schema.PAGE_SIZE) {
            unpack();
            byte[] ruined = sound.clone();
            Arrays.fill(ruined, start, start + Schema.PAGE_SIZE, (byte) 0);
            Files.write(database, ruined);

            Result listed = outbox.call("list", "--ids").ok();

            if (listed.ids().size() < 10) {
                assertThat(listed.err()).as("at " + start).contains("could not be read");
                losses++;
            }
            assertThat(outbox.enqueue(url)).as("at " + start).isGreaterThan(13);
            assertThat(outbox.call("recover", "--verify").ok().err()).doesNotContain("the store was damaged");
        }
        assertThat(losses).isBetween(1, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 6})
    void itsRowsSayWhichFormatItIsWhateverItsHeaderSays(int number) throws IOException {
        Raw.execute(outbox.store, "PRAGMA user_version = " + number);

        itOpensWholeAndNothingIsSaid();
    }

    @Test
    void aBackupOfItCanBePutBackAfterTheMigration() throws IOException {
        Path database = outbox.store.resolve("outbox.db");
        byte[] backup = Files.readAllBytes(database);
        outbox.enqueue(url);

        Files.write(database, backup);

        itOpensWholeAndNothingIsSaid();
        assertThat(Files.isSameFile(outbox.store.resolve("outbox.locks"), outbox.store.resolve(Locks.FILE)))
                .isTrue();
    }
}
