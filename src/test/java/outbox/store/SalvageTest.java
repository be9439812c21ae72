package outbox.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.store.salvage.Salvage;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Schema;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Raw;
import outbox.support.Result;
import outbox.support.Scenario;
import outbox.support.Scratch;
import outbox.support.Server;

class SalvageTest extends Scenario {
    private static final int COUNT = 600;

    private Path database() {
        return outbox.store.resolve("outbox.db");
    }

    private void fill() {
        outbox.enqueueLines(Driver.numbers(COUNT), url);
    }

    private void overwrite(long offset, byte[] bytes) throws IOException {
        try (FileChannel file = FileChannel.open(database(), StandardOpenOption.WRITE)) {
            file.write(ByteBuffer.wrap(bytes), offset);
        }
    }

    /** Changes the first letter of this text, in whichever file has it. */
    private void spoil(String text) throws IOException {
        for (Path file : outbox.storedFiles()) {
            Files.writeString(
                    file, Files.readString(file, ISO_8859_1).replace(text, "X" + text.substring(1)), ISO_8859_1);
        }
    }

    private List<String> kept() {
        return Scratch.names(outbox.store).stream()
                .filter(name -> name.startsWith("outbox.db.damaged-"))
                .toList();
    }

    @Test
    void aRuinedFirstPageLosesNothingAndTheOriginalIsKept() throws IOException {
        fill();
        overwrite(0, new byte[Schema.PAGE_SIZE]);
        byte[] original = Files.readAllBytes(database());
        Result result = outbox.call("enqueue", url, "-d", COUNT);
        assertThat(result.id()).isEqualTo(COUNT + 1);
        assertThat(result.err()).contains("damaged", "Saved 600 undelivered operations", "none was lost");
        assertThat(outbox.store.resolve(kept().get(0))).hasBinaryContent(original);
        outbox.call("run").ok();
        assertThat(server.bodies()).isEqualTo(Driver.numbers(COUNT + 1));
        outbox.call("status", "--check").expect(2);
        for (String name : kept()) {
            Files.delete(outbox.store.resolve(name));
        }
        outbox.call("status", "--check").ok();
    }

    @Test
    @Tag("slow")
    void whicheverPageIsRuinedOnlyItsOwnRowsAreLost() throws IOException {
        fill();
        byte[] sound = Files.readAllBytes(database());
        Random random = new Random(5);
        for (int page = 0; page < sound.length / Schema.PAGE_SIZE; page++) {
            Files.write(database(), sound);
            byte[] ruin = new byte[Schema.PAGE_SIZE];
            if (page % 2 == 1) {
                random.nextBytes(ruin);
            }
            overwrite((long) page * Schema.PAGE_SIZE, ruin);
            assertThat(outbox.call("recover", "--verify").ok().err())
                    .as("page " + page)
                    .contains("damaged");
            assertThat(outbox.call("list", "--ids").ok().ids())
                    .as("page " + page)
                    .hasSizeGreaterThan(COUNT - 40)
                    .isSorted();
            assertThat(outbox.enqueue(url)).isGreaterThan(COUNT);
            assertThat(outbox.call("recover", "--verify").ok().err()).isEmpty();
        }
    }

    @Test
    void aTruncatedFileKeepsWhatIsLeftAndSaysHowMuchIsGone() throws IOException {
        fill();
        try (FileChannel file = FileChannel.open(database(), StandardOpenOption.WRITE)) {
            file.truncate(file.size() - 5 * Schema.PAGE_SIZE - 100);
        }
        Result run = outbox.call("run").ok();
        int saved = server.requests().size();
        assertThat(saved).isBetween(COUNT / 2, COUNT - 1);
        assertThat(Driver.numbers(COUNT)).containsSubsequence(server.bodies());
        assertThat(run.err()).contains("Saved " + saved, (COUNT - saved) + " could not be read");
    }

    @Test
    void anEmptyFileIsDamageAndItsWalIsStillRead() throws Exception {
        outbox.enqueue(url, "-d", "old");
        Path crashed = Files.createDirectory(directory.resolve("crashed"));
        try (Connection other = Raw.connect(outbox.store);
                Statement statement = other.createStatement()) {
            statement.execute("SELECT 1 FROM store");
            outbox.enqueue(url, "-d", "only in the WAL");
            Files.copy(outbox.store.resolve("outbox.db-wal"), crashed.resolve("outbox.db-wal"));
        }
        Files.createFile(crashed.resolve("outbox.db"));
        assertThat(outbox.call("--store", crashed, "run").ok().err()).contains("damaged");
        assertThat(server.bodies()).containsExactly("old", "only in the WAL");
        assertThat(Scratch.names(crashed)).anyMatch(name -> name.matches("outbox.db.damaged-.*-wal"));
    }

    @Test
    void whatWasRemovedDoesNotComeBackFromFreedPages() throws IOException {
        fill();
        outbox.enqueue(url, "-d", "latest", "--replace");
        assertThat(Raw.number(outbox.store, "PRAGMA freelist_count")).isPositive();
        overwrite(0, new byte[100]);
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("latest");
    }

    @Test
    void aLostOperationCanBeFedAgainUnderItsKey() throws IOException {
        List<String> lines =
                IntStream.range(0, COUNT).mapToObj(i -> "{\"id\":" + i + "}").toList();
        outbox.enqueueLines(lines, url, "--json", "@-", "--key-field", "id");
        overwrite(
                outbox.storedBytes().indexOf("{\"id\":300}") / Schema.PAGE_SIZE * (long) Schema.PAGE_SIZE,
                new byte[Schema.PAGE_SIZE]);
        outbox.call("recover", "--verify").ok();
        assertThat(outbox.count("pending")).isLessThan(COUNT);
        outbox.enqueueLines(lines, url, "--json", "@-", "--key-field", "id");
        assertThat(outbox.count("pending")).isEqualTo(COUNT);
    }

    @Test
    void aSalvageThatWasInterruptedIsFinishedByTheNextCommand() throws IOException {
        fill();
        Files.move(database(), outbox.store.resolve("outbox.db" + Salvage.READY));
        Files.writeString(outbox.store.resolve("outbox.db-wal"), "of the damaged file");
        assertThat(outbox.call("list", "--ids").ok().ids()).hasSize(COUNT);
    }

    @Test
    void aResidentRunnerOutlivesASalvageByAnotherCommand() throws IOException {
        outbox.call("pause").ok();
        fill();
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        Raw.execute(outbox.store, "UPDATE kind SET waiting = 5");
        assertThat(outbox.call("recover", "--verify").ok().err()).contains("damaged");
        outbox.call("resume").ok();
        Driver.until(() -> server.requests().size() == COUNT);
        assertThat(runner.stop().ok().out()).startsWith("600 delivered");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 600_000})
    void aBodyThatFailsItsChecksumIsParkedNotSent(int size) throws IOException {
        outbox.enqueueLines(List.of("MARK" + "x".repeat(size), "MARK" + "y".repeat(size), "sound"), url);
        spoil("MARKx");
        assertThat(outbox.call("recover", "--verify").ok().out()).contains("3 operations verified, 1 invalid");
        spoil("MARKy");
        outbox.call("run").expect(1);
        assertThat(server.bodies()).containsExactly("sound");
        assertThat(outbox.call("list-failed", "--reason", "invalid", "--ids").ids())
                .containsExactly(1L, 2L);
    }

    /** In the normal mode the other connection keeps out writers, and in the exclusive mode readers too. */
    @ParameterizedTest
    @ValueSource(strings = {"NORMAL", "EXCLUSIVE"})
    void aBusyFileIsWaitedForAndNotTakenForDamaged(String lockingMode) throws Exception {
        outbox.enqueue(url);
        InProcess.Running writer;
        try (Connection other = Raw.connect(outbox.store);
                Statement statement = other.createStatement()) {
            statement.execute("PRAGMA locking_mode = " + lockingMode);
            statement.execute("BEGIN EXCLUSIVE");
            writer = outbox.start(InputStream.nullInputStream(), "enqueue", url);
            Driver.until(SalvageTest::someThreadWaitsForSqlitesLock);
        }
        assertThat(writer.result().id()).isEqualTo(2);
        assertThat(kept()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"order-42", "tenant7", "key-9", "DELETEhttp"})
    void aRequestThatFailsItsChecksumIsParkedAndNoChangeOfAnotherPartSendsIt(String part) throws IOException {
        outbox.enqueue(url + "/order-42", "-X", "DELETE", "-H", "Tenant: tenant7", "--key", "key-9");
        spoil(part);

        assertThat(outbox.call("run").expect(1).err()).contains("checksum");
        outbox.call("amend", 1, "-H", "X-New: 1").ok();
        outbox.call("run").expect(1);
        outbox.call("retry", 1, "--new-key").ok();
        outbox.call("run").expect(1);
        String export = outbox.call("export").ok().out();
        outbox = new InProcess(directory.resolve("other"));
        outbox.feed(export, "import", "-").ok();
        outbox.call("retry", 1).ok();
        outbox.call("run").expect(1);

        assertThat(server.requests()).isEmpty();
    }

    @Test
    void aColumnThatWasAddedCostsNoRow() throws IOException {
        fill();
        Raw.execute(
                outbox.store,
                "ALTER TABLE operation ADD COLUMN later TEXT; UPDATE operation SET later = 'x' WHERE id % 2");
        overwrite(0, new byte[100]);

        assertThat(outbox.call("run").ok().err()).contains("Saved 600", "none was lost");
    }

    @Test
    void theHeadOfALaneWhoseRowWasLostMayHaveBeenApplied() throws IOException {
        outbox.enqueueLines(Driver.numbers(2), url);
        claimAndDie();
        long page = Raw.number(outbox.store, "SELECT rootpage FROM sqlite_schema WHERE name = 'lane'");
        overwrite((page - 1) * Schema.PAGE_SIZE, new byte[Schema.PAGE_SIZE]);

        assertThat(List.of(field(1, "may_have_been_applied"), field(2, "may_have_been_applied")))
                .containsExactly("true", "false");
    }

    @Test
    void membersOfABatchWhoseRowWasLostAreNotSentUnderAnotherKey() {
        server.inTurn(Server.DROP, Server.OK);
        kind("batch = {}");
        outbox.enqueueLines(Driver.numbers(2), "--kind", "api");
        outbox.call("run").expect(75);
        Raw.execute(outbox.store, "DELETE FROM batch");

        outbox.call("run", "--now");

        assertThat(outbox.call("list-failed", "--reason", "uncertain", "--ids").ids())
                .containsExactly(1L, 2L);
        assertThat(server.requests()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"kind = 'aqi'", "grp = 'x'", "parked_reason = 'rejected'"})
    void aBatchWithAMemberThatHasStrayedParksAndTheRestGoOn(String damage) {
        server.inTurn(Server.DROP, Server.OK);
        kind("batch = {}");
        outbox.enqueueLines(Driver.numbers(3), "--kind", "api");
        outbox.call("run").expect(75);
        long later = outbox.enqueue("--kind", "api", "-d", "7");
        Raw.execute(outbox.store, "UPDATE operation SET " + damage + " WHERE id = 2");

        outbox.call("run", "--now");

        assertThat(outbox.call("list-failed", "--reason", "uncertain", "--ids").ids())
                .containsExactly(1L, 2L, 3L);
        assertThat(outbox.state(later)).isEqualTo("delivered");
        assertThat(outbox.call("amend", 1, "-d", "8").expect(65).err()).contains("may have been applied");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run --now", "recover --verify"})
    void aMemberThatPointsAtADeliveredBatchDoesNotSendThatAgain(String finder) {
        server.inTurn(Server.OK, Server.DROP, Server.OK);
        kind("batch = { size = 4 }", "keep_delivered = \"1d\"");
        outbox.enqueueLines(Driver.numbers(8), "--kind", "api");
        outbox.call("run").expect(75);
        Raw.execute(outbox.store, "UPDATE operation SET batch = 1 WHERE id = 6");

        outbox.call((Object[]) finder.split(" "));
        outbox.call("run", "--now");

        assertThat(server.requests()).hasSize(2);
        assertThat(outbox.call("list-failed", "--ids").ids()).containsExactly(5L, 6L, 7L, 8L);
        assertThat(outbox.call("amend", 7, "-d", "8").expect(65).err()).contains("may have been applied");
    }

    /** The last is a value that the table refuses. */
    @ParameterizedTest
    @ValueSource(
            strings = {"awaits = NOT awaits", "target = target + 1", "target = NULL", "address = 7", "role = 'notica'"})
    void aColumnThatFollowsFromTheRequestIsWorkedOutAgain(String damage) throws IOException {
        kind("keep_delivered = \"1d\"");
        outbox.enqueue("--kind", "api", "-X", "PUT", "-d", "kept");
        outbox.call("run").ok();
        long parent = outbox.enqueue("--kind", "api", "-X", "PUT", "-d", "parent");
        outbox.enqueue(url, "--after", parent, "-d", "follower");
        String digest =
                "SELECT sum(id * id * (awaits + coalesce(target, 0) + coalesce(address, 0) + (role NOT NULL))) FROM operation";
        long before = Raw.number(outbox.store, digest);
        Raw.execute(outbox.store, "PRAGMA ignore_check_constraints = ON; UPDATE operation SET " + damage);
        assertThat(Raw.number(outbox.store, digest)).isNotEqualTo(before);
        overwrite(0, new byte[100]);

        assertThat(outbox.call("list").ok().err()).contains("Saved 2", "none was lost");

        assertThat(Raw.number(outbox.store, digest)).isEqualTo(before);
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("kept", "parent", "follower");
    }

    private static boolean someThreadWaitsForSqlitesLock() {
        return Thread.getAllStackTraces().values().stream()
                .flatMap(Arrays::stream)
                .anyMatch(frame -> frame.getClassName().equals(Sql.class.getName() + "$Polling"));
    }
}
