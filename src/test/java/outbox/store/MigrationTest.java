package outbox.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.store.tables.Schema;
import outbox.support.Fixture;
import outbox.support.InProcess;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Scratch;

class MigrationTest extends Scenario {
    private Path database;

    @BeforeEach
    void installTheBusyStore() throws IOException {
        database = Fixture.install(outbox.store);
        outbox.clock.jump(Duration.between(outbox.clock.now(), Fixture.LEFT_AT));
        configure();
    }

    private void configure() {
        outbox.configure("""
                [defaults]
                url = "%s"
                [kinds.stamped]
                stamp = { device = "device" }
                [kinds.strict]
                order = "strict"
                """.formatted(url));
    }

    @Test
    void everyOperationIsListedAndExportedAsTheOldReleaseDidAndNothingIsSaid() throws IOException {
        Fixture.assertOpensWhole(outbox, Fixture.listing(), Fixture.export(), 325);
        assertThat(Scratch.names(outbox.store))
                .containsExactly(
                        "bodies",
                        "outbox.3.locks",
                        "outbox.db",
                        "outbox.locks",
                        "outbox.reserve",
                        "outbox.toml",
                        "outbox.toml.good.gz");
    }

    @Test
    void countsKeysRepliesPausesIdsAndTheDeviceCarryOver() {
        assertThat(Stream.of("pending", "in_flight", "parked", "delivered", "dropped")
                        .map(outbox::count))
                .containsExactly(312L, 4L, 9L, 4L, 1L);
        assertThat(outbox.enqueue("/ok", "--kind", "plain", "--key", "given", "-d", "delivered"))
                .isEqualTo(1);
        assertThat(Stream.of(1, 3, 6, 8).map(id -> field(id, "reply")))
                .containsExactly("reply 200", "reply 200", "reply 422", "reply 403");
        assertThat(outbox.call("show", "--key", field(2, "batch_key"), "--json").rows())
                .hasSize(3);
        outbox.call("enqueue", "--kind", "held").expect(77);

        assertThat(outbox.enqueue("--kind", "stamped", "--json", "{}")).isEqualTo(333);
        assertThat(outbox.call("show", 333, "--body").out())
                .isEqualTo(outbox.call("show", 29, "--body").out());
    }

    @Test
    void everyWaitStillHoldsAndThenAllGoesUnderItsOldKey() {
        outbox.call("run").expect(75);
        assertThat(server.bodies())
                .hasSize(306)
                .doesNotContain("behind", "unanswered", "throttled", "flying", "[7,8,9]", "[10,11,12]");

        outbox.clock.advance(Duration.ofMinutes(10));
        outbox.call("run").expect(75);

        assertThat(server.writes().stream().skip(306).map(seen -> seen.text() + " " + seen.key()))
                .containsExactlyInAnyOrder(
                        "unanswered " + field(16, "key"),
                        "[7,8,9] " + field(17, "batch_key"),
                        "throttled " + field(20, "key"),
                        "flying " + field(21, "key"),
                        "[10,11,12] " + field(22, "batch_key"));
        assertThat(server.bodies()).contains("", "x".repeat(9000), "x".repeat(40_000), "x".repeat(600_000));
        assertThat(field(22, "attempts")).isEqualTo("2");
    }

    @Test
    void anOldExportImports() throws IOException {
        outbox = new InProcess(directory.resolve("other"));

        assertThat(outbox.feed(Fixture.export(), "import", "-").ok().out()).startsWith("325 operations imported");

        String varies = "\"(id|content_hash)\":[^,]+,";
        assertThat(Fixture.withoutNewFields(outbox.call("export").out()).replaceAll(varies, ""))
                .isEqualTo(Fixture.export().replaceAll(varies, ""));
    }

    @Test
    @Tag("slow")
    void whicheverPageOfTheOldFileIsRuinedOnlyItsOwnRowsAreLost() throws IOException {
        byte[] sound = Files.readAllBytes(database);
        for (int start = 0; start < sound.length; start += Schema.PAGE_SIZE) {
            if (sound[start + 100] == 'x' && start / Schema.PAGE_SIZE % 50 != 0) {
                continue; // one of many pages of a large body
            }
            byte[] ruined = sound.clone();
            Arrays.fill(ruined, start, start + Schema.PAGE_SIZE, (byte) 0);
            Files.write(Fixture.install(outbox.store), ruined);
            configure();

            Result listed = outbox.call("list", "--ids").ok();

            assertThat(listed.err()).as("at " + start).contains("damaged");
            assertThat(listed.ids()).as("at " + start).hasSizeGreaterThan(325 - 40);
            assertThat(listed.ids().size() == 325 || !listed.err().contains("none was lost"))
                    .isTrue();
            assertThat(outbox.enqueue(url)).isGreaterThan(332);
            assertThat(outbox.call("recover", "--verify").ok().err()).doesNotContain("the store was damaged");
        }
    }

    @Test
    void aBodyThatWasDamagedBeforeIsStillNotSent() throws IOException {
        Files.writeString(database, Files.readString(database, ISO_8859_1).replace("kept", "kelp"), ISO_8859_1);

        assertThat(outbox.call("run", "--kind", "capped").expect(1).err()).contains("#31 is invalid");
        assertThat(server.requests()).isEmpty();
    }

    /** As a kill leaves it just after the old database was set aside, and then a bad sector. */
    @Test
    void aNewFileThatIsRuinedBeforeAnyRowHasMovedCostsNothing() throws IOException {
        Files.move(database, outbox.store.resolve("outbox.db.format1"));
        Files.write(database, new byte[3 * Schema.PAGE_SIZE]);

        Result listed = outbox.call("list", "--ids").ok();

        assertThat(listed.err()).contains("damaged");
        assertThat(listed.ids()).hasSize(325);
    }
}
