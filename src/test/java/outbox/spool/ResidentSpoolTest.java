package outbox.spool;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.intake.Intake;
import outbox.runner.Plan;
import outbox.source.Look;
import outbox.source.SourceContext;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.support.Disk;
import outbox.support.Stores;
import outbox.util.Clock;

/** Takes a resident runner's looks one at a time, on a clock that stands still between them. */
class ResidentSpoolTest extends SpoolScenario {
    private static final class Killed extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    private static final class StillClock implements Clock {
        Instant now = SYSTEM.now();
        Duration uptime = Duration.ZERO;

        @Override
        public Instant now() {
            return now;
        }

        @Override
        public Duration uptime() {
            return uptime;
        }
    }

    private final StillClock clock = new StillClock();
    private StoreConfig config;
    private Store store;
    private KindSpool spool;
    private Runnable afterCommit = () -> {};

    private void start(String... keys) {
        kind(keys);
        config = new ConfigFile(outbox.store.resolve(Folder.CONFIG))
                .read(AllKeys.OF_FEATURES)
                .config();
        store = closing(Stores.open(outbox.store, clock, () -> config));
        store.create();
        restart();
    }

    private void restart() {
        Random random = new Random(1);
        SourceContext context = new SourceContext(
                store,
                new Intake(store, clock, random),
                Plan.of(Plan.Mode.WATCH),
                clock,
                random,
                () -> {
                    throw new AssertionError("a spool sends nothing");
                },
                () -> afterCommit.run());
        spool = new KindSpool("api", config.of("api").features().get(SpoolSetting.class), context);
    }

    private Look lookAfter(int seconds) {
        clock.now = clock.now.plusSeconds(seconds);
        clock.uptime = clock.uptime.plusSeconds(seconds);
        spool.scan();
        return spool.take(config);
    }

    /** The kill comes between the commit and the removal. */
    private void lookAndDie() {
        afterCommit = () -> {
            throw new Killed();
        };
        try {
            lookAfter(1);
        } catch (Killed expected) {
            restart();
        }
        afterCommit = () -> {};
    }

    private long stored() {
        return store.read(transaction -> transaction.meta().lastId());
    }

    private List<String> unfinishedMoves() {
        return store.read(transaction -> transaction.knownKeys().movesBetween("", "~", 1000));
    }

    @Test
    void aClockThatJumpsAheadDoesNotSettleAFile() throws IOException {
        start("spool = '" + folder + "'");
        Path file = Files.setLastModifiedTime(put("a", "x", 0), FileTime.from(clock.now));
        lookAfter(0);

        clock.now = clock.now.plus(Duration.ofDays(9));
        lookAfter(29);
        assertThat(file).exists();

        lookAfter(1);
        assertThat(file).doesNotExist();
    }

    @Test
    void aCopyThatKeepsAnOldTimeMustSettleOnceItIsSeenToGrow() throws IOException {
        start("spool = '" + folder + "'");
        Path file = put("a", "half", 0);
        lookAfter(0);
        put("a", "half and half", 0);

        lookAfter(1);
        lookAfter(29);
        assertThat(file).exists();

        lookAfter(1);
        assertThat(file).doesNotExist();
    }

    /** A run that is killed before its commit leaves such a link, and the next run sweeps it away. */
    @Test
    void aFileKeepsItsTurnThoughALinkToItIsRemovedWhileItIsWatched() throws IOException {
        start("spool = '" + folder + "'");
        Path older = put("a", "x", 0);
        put("b", "x", 1);
        Path link = Files.createLink(directory.resolve("link"), older);
        lookAfter(0);
        Files.delete(link);
        lookAfter(1);
        deliverWithoutCollecting();

        assertThat(targets())
                .map(target -> target.substring(target.lastIndexOf('/')))
                .containsExactly("/a", "/b");
    }

    @Test
    void filesThatOneScanFindsGoOldestFirstThoughItFindsTheOldestLast() throws IOException {
        Backlog backlog = new Backlog(new Settling(30_000, true), clock);
        Path older = put("a", "x", 0);
        Path newer = put("b", "x", 1);
        for (Path file : List.of(newer, older)) {
            FileState state = FileState.of(file);
            backlog.add(new Candidate(new Listing(folder), file.getFileName().toString(), state), state);
            clock.uptime = clock.uptime.plusMillis(Settling.GLANCE / 2);
        }
        backlog.promoteDue();
        assertThat(backlog.hasReady()).isFalse();

        clock.uptime = clock.uptime.plusMillis(Settling.GLANCE / 2);
        backlog.promoteDue();
        assertThat(backlog.next(Long.MAX_VALUE)).extracting(Candidate::path).isEqualTo(older);
    }

    @Test
    void aFileThatWasStoredBeforeAKillIsNotStoredAgainThoughItsOperationIsGone() throws IOException {
        start(spool(""));
        Path file = put("a", "x", 0);
        lookAndDie();
        assertThat(file).exists();
        outbox.call("discard", 1).ok();

        lookAfter(1);

        assertThat(file).doesNotExist();
        assertThat(stored()).isEqualTo(1);
        assertThat(unfinishedMoves()).isEmpty();
    }

    @Test
    void anotherFileWithTheNameSizeAndTimeOfAStoredOneIsStoredToo() throws IOException {
        start(spool(""));
        put("a", "one", 0);
        lookAndDie();
        put("a", "two", 0);

        lookAfter(1);

        assertThat(stored()).isEqualTo(2);
    }

    @Test
    void aFileThatChangesJustAfterItsCommitStaysAndIsStoredAgain() throws IOException {
        start(spool(""));
        Path file = put("a", "half", 0);
        afterCommit = () -> file.toFile().setLastModified(LONG_AGO.toEpochMilli() + 1000);

        lookAfter(1);
        assertThat(file).exists();

        lookAfter(1);
        assertThat(file).doesNotExist();
        assertThat(stored()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "dcim/100/a"})
    void aStoredFileThatComesBackWithItsCardIsNotStoredAgain(String name) throws IOException {
        start(spool(""));
        Path file = put(name, "x", 0);
        lookAndDie();
        Path card = Files.move(folder, directory.resolve("card"));
        Files.createDirectory(folder);
        lookAfter(1);

        Files.move(card, folder, StandardCopyOption.REPLACE_EXISTING);
        lookAfter(1);

        assertThat(stored()).isEqualTo(1);
        assertThat(file).doesNotExist();
        assertThat(unfinishedMoves()).isEmpty();
    }

    @Test
    void aStoredFileThatIsMissingAmongOthersIsForgotten() throws IOException {
        start(spool(""));
        Path file = put("dcim/a", "x", 0);
        lookAndDie();
        Files.delete(file);
        Files.delete(file.getParent());
        put(".other", "x", 0);

        lookAfter(1);

        assertThat(unfinishedMoves()).isEmpty();
    }

    @Test
    void aFileThatFoundTheDiskFullIsTakenAtTheFirstLookAfterSpaceIsFreed() throws IOException {
        assumeTrue(Disk.mayMount(directory), "needs the right to mount");
        Disk disk = closing(Disk.tmpfs(directory, "size=16m"));
        start(spool(""));
        store = closing(Stores.open(disk.path.resolve("store"), clock, () -> config));
        store.create();
        restart();
        disk.fill();
        Path file = put("a", "x", 0);
        lookAfter(1);
        Look full = lookAfter(1);
        assertThat(full.lacksRoom()).isTrue();
        assertThat(full.faults()).isEmpty();

        disk.unfill();
        lookAfter(1);

        assertThat(file).doesNotExist();
    }

    @Test
    void waitingForRoomWritesNothing() throws IOException {
        start(spool(""), "max_pending = 1");
        put("a", "x", 0);
        put("b", "x".repeat(100_000), 1);
        lookAfter(1);
        lookAfter(1);
        List<Path> watched = List.of(outbox.store, outbox.store.resolve(Folder.WAL));
        for (Path path : watched) {
            Files.setLastModifiedTime(path, FileTime.from(LONG_AGO));
        }

        assertThat(lookAfter(100).lacksRoom()).isTrue();

        for (Path path : watched) {
            assertThat(Files.getLastModifiedTime(path).toInstant()).isEqualTo(LONG_AGO);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void throughKillsEachFileArrivesOnceAndNoMoveIsLeft(int seed) throws IOException {
        start(spool(", as = '{{time}}/{{path}}'"), "max_pending = 7");
        Random random = new Random(seed);
        List<String> written = new ArrayList<>();
        for (int turn = 0; turn < 80; turn++) {
            String name = "d" + random.nextInt(3) + "/f" + random.nextInt(4);
            int choice = random.nextInt(10);
            if (choice < 5 && !Files.exists(folder.resolve(name))) {
                written.add(turn + " ".repeat(random.nextInt(8) == 0 ? 40_000 : 1));
                put(name, written.get(written.size() - 1), turn);
            } else if (choice < 7) {
                lookAndDie();
            } else if (choice < 9) {
                lookAfter(1);
            } else {
                deliverWithoutCollecting();
            }
        }
        restart();
        for (int round = 0; round < 4; round++) {
            while (lookAfter(1).hasMore()) {
                deliverWithoutCollecting();
            }
            deliverWithoutCollecting();
        }

        assertThat(server.bodies()).containsExactlyInAnyOrderElementsOf(written);
        assertThat(unfinishedMoves()).isEmpty();
    }

    private void deliverWithoutCollecting() {
        kind();
        outbox.call("run").ok();
    }
}
