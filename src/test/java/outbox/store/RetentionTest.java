package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.store.files.Folder;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Schema;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.Stores;
import outbox.util.Clock;

class RetentionTest extends Scenario {

    @Test
    void theLastTenThousandReceiptsAreKeptAndIdsAreNeverReused() {
        kind("batch = { size = 100 }");
        outbox.enqueueLines(Driver.numbers(10_700), "--kind", "api");
        outbox.call("run").ok();
        assertThat(outbox.call("list", "--state", "delivered", "--ids").ids())
                .hasSizeBetween(10_000, 10_350)
                .endsWith(10_700L);
        assertThat(outbox.count("delivered")).isEqualTo(10_700);
        outbox.call("discard", outbox.enqueue(url)).ok();
        assertThat(outbox.enqueue(url)).isEqualTo(10_702);
    }

    @Test
    void oldKeysAreForgottenButNeverWhileTheirOperationIsHere() {
        for (String key : List.of("a", "b", "c", "d")) {
            outbox.enqueue(url, "--key", key, "-d", key);
        }
        server.inTurn(Server.status(400), Server.OK);
        outbox.call("run").expect(1);
        try (Store store = Stores.open(outbox.store, Clock.SYSTEM)) {
            store.write(transaction -> transaction.knownKeys().prune(2, 100));
        }
        assertThat(Stream.of("a", "b", "c", "d").map(key -> outbox.enqueue(url, "--key", key, "-d", key)))
                .containsExactly(1L, 5L, 3L, 4L);
    }

    @Test
    void aFullStoreRefusesUntilItDrainsAndReceiptsGiveWayFirst() {
        outbox.configure("max_size = \"1MiB\"");
        server.answer(request -> Server.reply(200, "r".repeat(4000)));
        outbox.enqueueLines(Driver.numbers(200), url);
        outbox.call("run").ok();
        String body = "x".repeat(350_000);
        outbox.enqueue(url, "-d", body);
        outbox.enqueue(url, "-d", body);
        assertThat(outbox.call("enqueue", url, "-d", body).expect(74).err()).contains("max_size");
        outbox.call("status", "--check").expect(2);
        assertThat(outbox.call("run").ok().out()).startsWith("2 delivered");
        assertThat(outbox.call("status", "--check").expect(1).out()).contains("refused in the last hour");
        outbox.clock.advance(Duration.ofMinutes(61));
        outbox.call("status", "--check").ok();
    }

    @ParameterizedTest
    @ValueSource(ints = {3000, 20_000, 50_000})
    @Tag("slow")
    void theStoreShrinksAsTheQueueDrainsAlsoUnderAResidentRunner(int bodySize) throws IOException {
        outbox.enqueueLines(Collections.nCopies(200, "x".repeat(bodySize)), url);
        assertThat(outbox.count("store_bytes")).isGreaterThan(200L * bodySize);
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        Driver.until(() -> outbox.count("pending") == 0 && outbox.count("store_bytes") < 280_000);
        runner.stop().ok();
        assertThat(outbox.storedBytes().length()).isLessThan(280_000);
    }

    @Test
    void aSecretLeavesTheFilesWithItsOperation() throws IOException {
        server.answer(request ->
                Server.reply(request.text().startsWith("no") ? 400 : 200, request.target() + request.headers()));
        List<String> bodies = IntStream.range(0, 300)
                .mapToObj(i -> (i == 7 ? "no" : "") + "HUSH".repeat(1 + i * i % 15_000))
                .toList();
        outbox.enqueueLines(
                bodies,
                url.replace("://", "://me:HUSHword@") + "/hook/HUSH5aB9xK2mQ7vPz8Rt?api_key=HUSHkey",
                "-H",
                "X-Token: HUSHtoken");
        outbox.enqueue(closing(new Server()).url(), "-d", "stays");
        outbox.call("run").expect(1);
        outbox.call("discard", "--all").ok();
        assertThat(outbox.storedBytes().contains("HUSH")).isFalse();
    }

    @Test
    void aRunWithNothingDueWritesNothing() throws IOException {
        outbox.enqueue(closing(new Server()).url());
        outbox.call("run", "--backoff", "5m").expect(75);
        FileTime before = Files.getLastModifiedTime(outbox.store.resolve("outbox.db"));
        outbox.call("run").expect(75);
        assertThat(Files.getLastModifiedTime(outbox.store.resolve("outbox.db"))).isEqualTo(before);
    }

    @Test
    void offlineWritesDoNotGrowWithTheBacklog() throws Exception {
        List<String> lanes =
                IntStream.range(0, 20_000).mapToObj(i -> "{\"g\":" + i + "}").toList();
        outbox.enqueueLines(lanes, closing(new Server()).url(), "--json", "@-", "--group-field", "g");
        outbox.call("run").expect(75);
        // While this reads, the WAL is kept, and its size is what was written.
        try (Connection other = Raw.connect(outbox.store);
                Statement statement = other.createStatement()) {
            statement.execute("BEGIN");
            statement.execute("SELECT count(*) FROM kind");
            outbox.call("run", "--now").expect(75);
            assertThat(Files.size(outbox.store.resolve("outbox.db-wal"))).isBetween(1L, 40L * Schema.PAGE_SIZE);
        }
    }

    @Test
    void aLargeBodyIsOneFileThatLeavesWithItsOperation() throws IOException {
        String body = "x".repeat(100_000);
        server.answer(request -> Server.status(400));
        outbox.enqueue(url, "-d", body, "--key", "k");
        outbox.enqueue(url, "-d", body, "--key", "k");
        outbox.call("enqueue", url, "--json", body).expect(65);
        assertThat(outbox.storedFiles())
                .hasSize(2)
                .last()
                .satisfies(file -> assertThat(file).hasContent(body));

        outbox.call("run").expect(1);
        outbox.call("amend", 1, "-d", body + "y").ok();
        assertThat(outbox.storedFiles())
                .hasSize(2)
                .last()
                .satisfies(file -> assertThat(file).hasContent(body + "y"));

        outbox.call("discard", 1).ok();
        assertThat(outbox.storedFiles()).hasSize(1);
    }

    @Test
    void filesThatAKillLeftAreSweptAndThoseInUseAreNot() throws IOException {
        outbox.enqueue(closing(new Server()).url(), "-d", "x".repeat(100_000));
        List<Path> litter = List.of(
                outbox.store.resolve("bodies/12345678901"),
                outbox.store.resolve("bodies/12345678901.changing"),
                outbox.store.resolve("scratch-12345678902"));
        try (ScratchFile inUse = new ScratchFile(new Folder(outbox.store))) {
            inUse.out().write(7);
            for (Path file : litter) {
                Files.writeString(file, "left by a kill");
            }

            outbox.call("run").expect(75);

            assertThat(litter).allSatisfy(file -> assertThat(file).doesNotExist());
            assertThat(inUse.bytes()).containsExactly(7);
        }
        assertThat(outbox.call("recover", "--verify").ok().out()).contains("0 invalid");
    }
}
