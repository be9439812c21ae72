package outbox.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.log.Topic;
import outbox.store.files.Folder;
import outbox.support.InProcess;
import outbox.support.Programs;

class FollowTest {
    @TempDir
    Path directory;

    private Rig rig;

    @BeforeEach
    void setUp() throws IOException {
        rig = new Rig(directory);
    }

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aFileThatGrowsByteByByteGivesWholeLines(String encoding) throws IOException {
        rig.configure("follow = { path = '" + rig.log + "', header = true }");
        for (byte b : "\uFEFF\nh\r\né\r\n\r😀Ċ\rb\nhalf".getBytes(Charset.forName(encoding))) {
            rig.append(rig.log, new byte[] {b});
            rig.collect();
        }
        assertThat(rig.stored()).containsExactly("é", "😀Ċ", "b");
    }

    @Test
    void jsonThatRunsOverManyLinesIsTakenUpWhereItWasLeft() throws IOException {
        rig.follow("app.log", "batch = { format = 'array' }");
        for (String part : List.of("[\n", " {\n  \"a\": {\n", "\"b\":1}\n },\n {", "\"a\":2},\n")) {
            rig.append(part);
            rig.collect();
        }
        assertThat(rig.stored()).containsExactly("{\n  \"a\": {\n\"b\":1}\n }", "{\"a\":2}");
    }

    @Test
    void aBadLineIsParkedUnderItsFileAndNumber() throws IOException {
        rig.follow("app.log", "batch = { format = 'array' }");
        rig.append("{}\r");
        rig.collect();
        rig.append("\nbad\r\n{}\r\n");
        assertThat(rig.lines()).containsExactly("{}", "bad", "{}");
        assertThat(rig.logged(Topic.PARKED)).singleElement().asString().contains("app.log, line 2: ");
    }

    @Test
    void aLineThatCanNeverBeStoredIsOneGapAndStopsNothing() throws IOException {
        rig.follow("app.log", "max_size = '1KiB'");
        rig.append("a\n" + "x".repeat(2000) + "\nb\n");
        assertThat(rig.lines()).containsExactly("a", "b");
        assertThat(rig.logged(Topic.GAP)).singleElement().asString().contains("line 2 is larger than max_size");
    }

    @Test
    void theNulsOfAPowerCutAreDroppedAndLogged() throws IOException {
        rig.append("a\n" + "\0".repeat(200_000));
        assertThat(rig.lines()).containsExactly("a");
        rig.append("b\n");
        assertThat(rig.lines()).containsExactly("a", "b");
        assertThat(rig.logged(Topic.GAP)).singleElement().asString().contains("line 2 had NULs");
    }

    @Test
    void aRenamedFilesLastLineWaitsOnlyWhileItsWriterHasItOpen() throws IOException {
        assumeTrue(Files.exists(Path.of("/proc/self/fd")));
        try (OutputStream writer = Files.newOutputStream(rig.log)) {
            writer.write("a\nt=2".getBytes(UTF_8));
            rig.collect();
            rig.rename("app.log", "app.log.1");
            assertThat(rig.lines()).containsExactly("a");
            writer.write("1.5\nlast".getBytes(UTF_8));
            assertThat(rig.lines()).containsExactly("a", "t=21.5");
        }
        assertThat(rig.lines()).containsExactly("a", "t=21.5", "last");
    }

    @ParameterizedTest
    @ValueSource(strings = {"app.log", "app.log*", "*"})
    void filesRotatedBeforeTheFirstLookAreNeverRead(String pattern) throws IOException {
        rig.follow(pattern, "");
        rig.append("app.log.1", "old\n");
        rig.append("app.log.2", "older\n");
        rig.compress("app.log.2");
        rig.append("a\n");
        rig.collect();
        rig.rename("app.log.2.gz", "app.log.3.gz");
        rig.rename("app.log.1", "app.log.2");
        rig.compress("app.log.2");
        rig.rename("app.log", "app.log.1");
        rig.append("b\n");
        assertThat(rig.lines()).containsExactly("a", "b");
    }

    @Test
    void aFileThatCameAndWasRotatedBetweenTwoLooksIsRead() throws IOException {
        rig.collect();
        rig.append("app.log.1", "b\n");
        rig.append("app.log.2", "a");
        rig.compress("app.log.2");
        assertThat(rig.lines()).containsExactly("a", "b");
    }

    @ParameterizedTest
    @CsvSource({"app.log, app.log.bak", "app.log, app.1.log", "*.log, app.1.log", "app.log, archive/app.log-20260301"})
    void aRotatedFileIsFoundUnderOtherNamesToo(String pattern, String name) throws IOException {
        rig.follow(pattern, "");
        rig.append("a\n");
        rig.collect();
        rig.append("b\n");
        rig.copy("app.log", name);
        rig.truncate();
        rig.append("c\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
        assertThat(rig.logged(Topic.GAP)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"*.csv", "*"})
    void aFileForEachDayIsNotReadAgainWhenItIsCompressed(String pattern) throws IOException {
        rig.follow(pattern, "");
        rig.append("2026-03-01.csv", "a\n");
        rig.collect();
        rig.append("2026-03-01.csv", "b\n");
        rig.pack("2026-03-01.csv");
        rig.collect();
        Files.delete(rig.file("2026-03-01.csv"));
        rig.append("2026-03-02.csv", "a\nc\n");
        assertThat(rig.lines()).containsExactly("a", "b", "a", "c");
        assertThat(rig.logged(Topic.GAP)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "*.csv, w-2026-03-01.csv, w-2026-03-02.csv",
        "*, 20260301_23.csv, 20260302_00.csv",
        "*/*/*, 2026/03/31.csv, 2026/04/01.csv"
    })
    void aDaysLastLineNeedsNoEndOnceTheNextDaysFileIsWritten(String pattern, String first, String next)
            throws IOException {
        rig.follow(pattern, "");
        rig.append(first, "a\nb");
        assertThat(rig.lines()).containsExactly("a");
        rig.append(next, "c\nhalf");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
    }

    @Test
    void anotherLoggersFileDoesNotEndALine() throws IOException {
        rig.follow("*.csv", "");
        rig.append("s1-2026-03-01.csv", "a\nhalf");
        rig.append("s2-2026-03-02.csv", "b\n");
        assertThat(rig.lines()).containsExactly("a", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "x\n", "x\ny\nz\n"})
    void aFileThatIsCutWhileAllOfItWaitsForRoomIsAGap(String next) throws IOException {
        rig.follow("*.log", "max_pending = 1");
        rig.append("first.log", "fills the kind\n");
        rig.append("a\nb\n");
        rig.collect();
        rig.truncate();
        rig.append(next);
        rig.collect();
        assertThat(rig.logged(Topic.GAP)).singleElement().asString().contains("app.log", "from line 1 on");
    }

    @Test
    void aFileThatKeepsWhatWasReadAndLosesWhatWaitedIsAGap() throws IOException {
        rig.follow("app.log", "max_pending = 1");
        rig.append("h\na\nb\n");
        rig.collect();
        rig.truncate();
        rig.append("h\n");
        rig.collect();
        assertThat(rig.logged(Topic.GAP)).singleElement().asString().contains("from line 2 on");
    }

    @ParameterizedTest
    @CsvSource({
        "-2026.02.28, -2026.03.01",
        "_2026_02_28, _2026_03_01",
        "-28-02-2026, -01-03-2026",
        ".28.02.2026, .01.03.2026"
    })
    void generationsAreFoundUnderOtherFormsOfDate(String first, String second) throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.append("b\n");
        rig.rename("app.log", "app.log" + first);
        rig.append("app.log" + second, "c\n");
        rig.append("d\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c", "d");
    }

    @Test
    void theHoleThatCopytruncateLeavesIsAGapOnlyIfItIsLongerThanTheCopy() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.append("b\n");
        rig.copy("app.log", "app.log.1");
        rig.truncate();
        rig.append("\0".repeat(4) + "c\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
        assertThat(rig.logged(Topic.GAP)).isEmpty();

        rig.rename("app.log.1", "app.log.2");
        rig.copy("app.log", "app.log.1");
        rig.truncate();
        rig.append("\0".repeat(8) + "e\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c", "e");
        assertThat(rig.logged(Topic.GAP)).hasSize(1);
    }

    @Test
    void theHoleIsNoGapEitherIfAllOfTheCopyHadBeenRead() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.copy("app.log", "app.log.1");
        rig.truncate();
        rig.append("\0".repeat(2) + "b\n");
        assertThat(rig.lines()).containsExactly("a", "b");
        assertThat(rig.logged(Topic.GAP)).isEmpty();
    }

    @Test
    void aFileThatWaitsForRoomIsNotTakenForTheEmptyLiveFileOnceItIsCompressed() throws IOException {
        rig.follow("app.log", "max_pending = 1");
        rig.append("a\n");
        rig.collect();
        rig.rename("app.log", "app.log.2");
        rig.append("b\n");
        rig.collect();
        rig.rename("app.log", "app.log.1");
        rig.append("");
        rig.collect();
        rig.compress("app.log.1");
        rig.append("c\n");
        rig.follow("app.log", "");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
        assertThat(rig.logged(Topic.GAP)).isEmpty();
    }

    @Test
    void aPatternThatIsWidenedWhileTheLiveFileIsMissingStillKnowsTheRotatedFiles() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.append("b\n");
        rig.rename("app.log", "app.log-20260301");
        rig.compress("app.log-20260301");
        rig.follow("app.log*", "");
        assertThat(rig.lines()).containsExactly("a", "b");
        assertThat(rig.number("SELECT count(*) FROM bookmark WHERE role = 'live'"))
                .isZero();
    }

    @Test
    void aFileThatGoesWhileItsWritersAreSoughtMakesTheLookBeginAgainAndIsNoFault() throws IOException {
        rig.append("app.log.1", "a");
        Path rotated = rig.file("app.log.1");
        Sighting seen = Sighting.of(rotated, rig.log, requireNonNull(Stat.of(rotated)));
        rig.compress("app.log.1");
        assertThatThrownBy(() -> Writers.areDoneWith(seen, rig.clock.now())).isInstanceOf(Moved.class);
    }

    @Test
    void aCopyIsNotJudgedAgainstAnOriginalThatWasCutAndHasGrownAgainSinceTheSurvey() throws IOException {
        rig.append("a1\nb1\n");
        rig.collect();
        rig.append("app.log.1", "a1\nb");
        rig.collect();
        rig.append("app.log.1", "1\n");
        String pattern = rig.log.toString();
        Bookmarks.Stored stored = rig.store.read(transaction -> new Bookmarks(transaction, "k").load(pattern));
        Survey survey = Survey.take(rig.log, rig.store.folder().path(), stored.all(), new Listings(rig.clock));
        rig.truncate();
        rig.append("c1\nd1\n");

        assertThatThrownBy(new Matching(survey, stored, pattern, rig.clock.now())::run)
                .isInstanceOf(Moved.class);
        assertThat(rig.lines()).containsExactly("a1", "b1", "c1", "d1");
        assertThat(rig.logged(Topic.GAP)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFileThatWaitsForRoomAndGrowsAfterItWasCopiedIsReadFromItsCopy(boolean compressed) throws IOException {
        rig.follow("app.log", "max_pending = 1");
        rig.append("first\n");
        rig.collect();
        rig.rename("app.log", "app.log.2");
        rig.append("a\nb\n");
        rig.collect();
        rig.append("app.log.1", "a\nb\n");
        rig.append("late\n");
        rig.collect();
        rig.truncate();
        if (compressed) {
            rig.compress("app.log.1");
        }
        rig.append("c\n");

        rig.follow("app.log", "");

        assertThat(rig.lines()).containsExactly("first", "a", "b", "c");
    }

    @Test
    void aFileThatLogrotateMovesOutOfTheWayOfItsCreateIsRead() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.rename("app.log", "app.log.1");
        rig.append("b\n");
        rig.rename("app.log", "app.log-2026030106.backup");
        rig.append("c\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
    }

    @Test
    void generationsThatAreAllAlikeAreEachRead() throws IOException {
        for (int day = 1; day <= 4; day++) {
            rig.append("ok\n");
            assertThat(rig.lines()).hasSize(day);
            rig.copy("app.log", "app.log-2026030" + day);
            rig.truncate();
        }
    }

    @Test
    void linesThatWaitedWhileTheCopyWasMadeAreReadFromItThoughTheNewFileBeginsAlike() throws IOException {
        rig.append("head\n");
        rig.collect();
        rig.store.write(transaction -> {
            transaction.meta().pause("", true);
            return true;
        });
        rig.append("a\n");
        rig.copy("app.log", "app.log.1");
        rig.collect();
        rig.truncate();
        rig.append("head\nb\nc\n");
        rig.store.write(transaction -> transaction.meta().resume(""));
        assertThat(rig.lines()).containsExactly("head", "a", "head", "b", "c");
    }

    @Test
    void halfALineThatCopytruncateCutFromABufferingWriterIsParkedAndNotSent() throws IOException {
        try (OutputStream writer = new FileOutputStream(rig.file("app.log").toFile(), true)) {
            writer.write("t=1\nt=2".getBytes(UTF_8));
            rig.collect();
            rig.copy("app.log", "app.log.1");
            rig.truncate();
            rig.collect();
        }
        assertThat(rig.lines()).containsExactly("t=1", "t=2");
        assertThat(rig.number("SELECT id FROM operation WHERE parked_reason = 'invalid'"))
                .isEqualTo(2);
    }

    @Test
    void linesReadBetweenTheCopyAndTheTruncateDoNotMakeTheCopyNew() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.copy("app.log", "app.log.1");
        rig.append("b\n");
        rig.collect();
        rig.truncate();
        rig.append("c\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
    }

    /** The folder keeps its time, so the look has the listing from before the rotation and the file from after it. */
    @ParameterizedTest
    @ValueSource(strings = {"", "head\n"})
    void aCopytruncateBetweenTheListingAndTheLiveFileKeepsTheOrder(String start) throws IOException {
        rig.append(start);
        rig.collect();
        rig.clock.advance(Duration.ofSeconds(3));
        rig.collect();
        FileTime listed = Files.getLastModifiedTime(rig.folder);

        rig.append("a\n");
        rig.copy("app.log", "app.log.1");
        rig.truncate();
        rig.append(start + "b\n");
        Files.setLastModifiedTime(rig.folder, listed);
        rig.collect();

        rig.restart();
        assertThat(rig.lines())
                .isEqualTo((start + "a\n" + start + "b\n").lines().toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a\n", "a\nb\nha", "a\nb\nhalf", "a\n\0\0\0\0\0\0\0"})
    void aFileThatAPowerCutLeftShorterThanItsGzIsReadOnceFromTheGz(String left) throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.append("b\nhalf\n");
        rig.rename("app.log", "app.log.1");
        rig.pack("app.log.1");
        Files.writeString(rig.file("app.log.1"), left);
        rig.append("c\n");
        assertThat(rig.lines()).containsExactly("a", "b", "half", "c");

        rig.rename("app.log.1.gz", "app.log.2.gz");
        rig.restart();
        assertThat(rig.lines()).containsExactly("a", "b", "half", "c");
        assertThat(rig.logged(Topic.GAP)).isEmpty();
    }

    @Test
    void aGzThatHasMoreThanAFileThatWasReadGivesOnlyTheRest() throws IOException {
        rig.collect();
        rig.append("app.log.1", "a\n");
        rig.collect();
        rig.append("longer", "a\nb\n");
        rig.compress("longer");
        rig.rename("longer.gz", "app.log.1.gz");
        assertThat(rig.lines()).containsExactly("a", "b");
    }

    @Test
    void aFileIsReadThoughAnEarlierGzOfItsNameBeginsWithAllOfIt() throws IOException {
        rig.append("app.log.1", "ok\nok\n");
        rig.compress("app.log.1");
        rig.collect();
        rig.append("app.log.1", "ok\n");
        assertThat(rig.lines()).containsExactly("ok");
    }

    @Test
    void filesWithTheSameLinesAreEachReadOldestFirstAndLinksCountOnce() throws IOException {
        rig.follow("*.log", "");
        rig.append("z.log", "same\nz\n");
        rig.append("a.log", "same\n");
        Files.createLink(rig.file("hard.log"), rig.file("z.log"));
        Files.createSymbolicLink(rig.file("soft.log"), rig.file("z.log"));
        rig.collect();
        rig.append("b.log", "same\nb\n");
        Files.delete(rig.file("hard.log"));
        assertThat(rig.lines()).containsExactly("same", "z", "same", "same", "b");
    }

    @Test
    void aLinkThatMovesOnToTheNextFileLosesNothingOfTheLast() throws IOException {
        rig.append("elsewhere/monday", "a\n");
        Files.createSymbolicLink(rig.log, rig.file("elsewhere/monday"));
        rig.collect();
        rig.append("elsewhere/monday", "b");
        rig.append("elsewhere/tuesday", "c\n");
        Files.delete(rig.log);
        Files.createSymbolicLink(rig.log, rig.file("elsewhere/tuesday"));
        assertThat(rig.lines()).containsExactly("a", "b", "c");
    }

    @Test
    void aDiskThatComesBackWithOtherInodesRepeatsNothing() throws IOException {
        rig.append("a\n");
        rig.collect();
        Path away = Files.move(rig.log, directory.resolve("away"));
        rig.collect();
        Files.copy(away, rig.log);
        rig.append("b\n");
        assertThat(rig.lines()).containsExactly("a", "b");
    }

    @Test
    void aFileThatIsCutWithoutACopyIsAGapAndItsBookmarkIsForgottenInTheEnd() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.truncate();
        rig.append("b\nc\n");
        assertThat(rig.lines()).containsExactly("a", "b", "c");
        rig.clock.advance(Duration.ofDays(31));
        rig.collect();
        assertThat(rig.logged(Topic.GAP)).singleElement().asString().contains("cut or replaced", "from line 2 on");
        assertThat(rig.number("SELECT count(*) FROM bookmark WHERE role <> 'start'"))
                .isOne();
    }

    @Test
    void aBookmarkThatIsLostOrDamagedRepeatsLinesAndSkipsNone() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.store.write(transaction -> transaction.sql.update("DELETE FROM bookmark WHERE role = 'live'"));
        rig.append("b\n");
        assertThat(rig.lines()).containsExactly("a", "a", "b");
        rig.store.write(transaction -> transaction.sql.update("UPDATE bookmark SET position = 6"));
        rig.append("c\nd\n");
        assertThat(rig.lines()).containsExactly("a", "a", "b", "a", "b", "c", "d");
    }

    @Test
    void aSalvageKeepsTheBookmarksAndSaysIfThereAreNone() throws IOException {
        rig.append("a\n");
        rig.collect();
        rig.store.close();
        try (FileChannel database =
                FileChannel.open(rig.store.folder().resolve(Folder.DATABASE), StandardOpenOption.WRITE)) {
            database.write(ByteBuffer.allocate(16));
        }
        rig.append("b\n");
        assertThat(rig.lines()).containsExactly("a", "b");
        assertThat(rig.logged(Topic.SALVAGED)).hasSize(1);
        assertThat(rig.logged(Topic.GAP)).isEmpty();
        rig.store.write(transaction -> transaction.sql.update("DELETE FROM bookmark"));
        rig.restart();
        assertThat(rig.lines()).containsExactly("a", "b", "a", "b");
        assertThat(rig.logged(Topic.GAP)).singleElement().asString().contains("the store was salvaged");
    }

    @Test
    void atACapOrAPauseTheRestWaitsAndNothingIsDroppedOrRefused() throws IOException {
        rig.follow("app.log", "max_pending = 2\noverflow = 'drop-oldest'");
        rig.append("a\nb\nc\n");
        assertThat(rig.collect().lacksRoom()).isTrue();
        rig.follow("app.log", "");
        rig.store.write(transaction -> {
            transaction.meta().pause("", true);
            return true;
        });
        assertThat(rig.collect().lacksRoom()).isTrue();
        assertThat(rig.stored()).containsExactly("a", "b");
        rig.store.write(transaction -> transaction.meta().resume(""));
        assertThat(rig.lines()).containsExactly("a", "b", "c");
        assertThat(rig.logged(Topic.REFUSED)).isEmpty();
    }

    @Test
    void aLookThatFindsNothingNewWritesNothing() throws IOException {
        rig.append("a\nhalf");
        rig.collect();
        long changes = rig.number("SELECT total_changes()");
        for (int i = 0; i < 4; i++) {
            rig.clock.advance(Duration.ofSeconds(25));
            rig.collect();
        }
        assertThat(rig.number("SELECT total_changes()")).isEqualTo(changes);
    }

    @Test
    void whatCannotBeReadIsAFaultAndStopsNothingElse() throws IOException {
        rig.follow("*", "");
        String odd = "cd \"$0\" && mkfifo pipe && ln -s loop loop && echo x > \"$(printf 'caf\\351')\"";
        Programs.run("sh", "-c", odd, rig.folder).ok();
        rig.append("broken.gz", "not gzip\n");
        rig.append("a\n");
        assertThat(rig.collect().faults()).hasSize(4);
        assertThat(rig.stored()).containsExactly("a");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            [defaults];url = 'http://h/';follow = '/a'       | defaults.follow: every kind
            [kinds.k];follow = '/a'                          | kinds.k.follow: the lines have nowhere to go
            [kinds.k];url = 'http://h/';follow = 'a.log'     | is inside the store
            [kinds.k];url = 'http://h/';follow = '~/a.log'   | must be a whole path
            [kinds.k];url = 'http://h/';follow = '/a/**/b'   | cannot hold **
            [kinds.k];url = 'http://h/';follow = '/a/[b'     | is not a valid pattern
            [kinds.k];url = 'http://h/';follow = { pat = 1 } | unknown key
            """)
    void aWrongConfigSaysWhatIsWrong(String toml, String message) {
        InProcess outbox = new InProcess(directory);
        outbox.configure(toml.replace(';', '\n'));
        assertThat(outbox.call("config").expect(78).err()).contains(message);
    }

    @Test
    void theConfigIsPrintedWithTheKey() throws IOException {
        rig.configure("follow = { path = '/var/log/*.csv', header = true }");
        assertThat(new InProcess(directory).call("config").ok().out()).contains("/var/log/*.csv", "header = true");
    }
}
