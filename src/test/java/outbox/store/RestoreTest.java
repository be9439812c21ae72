package outbox.store;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.support.Scenario;
import outbox.support.Scratch;

/** The database and the bodies beside it do not agree, because a person is copying them. */
class RestoreTest extends Scenario {
    private static final String OLD = "old".repeat(20_000);
    private static final String NEW = "new".repeat(20_000);

    private Path database;
    private Path backup;

    @BeforeEach
    void enqueueAndBackUp() throws IOException {
        outbox.enqueue(url, "-d", OLD);
        database = outbox.store.resolve(Folder.DATABASE);
        backup = Files.copy(database, directory.resolve("backup.db"));
    }

    private List<String> bodyFiles() {
        return new Folder(outbox.store).namesStartingWith("bodies/");
    }

    @Test
    void callsWithoutTheDatabaseSaySoOnceAndTheRestoreCanStillBeFinished() throws IOException {
        Files.delete(database);

        assertThat(outbox.call("run").ok().err()).contains("outbox.db is missing");
        assertThat(outbox.call("curl", "-sS", url, "-d", NEW).ok().err()).contains("outbox.db is missing");
        outbox.enqueue(url, "-d", "later");
        assertThat(outbox.call("run").ok().err()).isEmpty();

        Files.copy(backup, database, REPLACE_EXISTING);
        assertThat(outbox.call("run").ok().err()).isEmpty();
        assertThat(server.bodies()).containsExactly(NEW, "later", OLD);
        assertThat(bodyFiles()).isEmpty();
        assertThat(outbox.store.resolve("outbox.unclaimed")).doesNotExist();
    }

    @Test
    void theMessageAboutAMissingDatabaseSaysToRemoveTheWalOfTheNewOne() throws IOException {
        Files.delete(database);
        assertThat(outbox.call("enqueue", url, "-d", "later").ok().err())
                .contains("remove outbox.db-wal and outbox.db-shm");
    }

    @Test
    void theFirstCallAfterARestoreDropsAListThatNamesLiveBodies() throws IOException {
        Files.delete(database);
        outbox.enqueue(url, "-d", "later");
        outbox.call("run").ok();

        Files.copy(backup, database, REPLACE_EXISTING);
        outbox.call("status").ok();

        assertThat(outbox.store.resolve("outbox.unclaimed")).doesNotExist();
    }

    @Test
    void anOlderDatabaseLeavesNewerBodiesAloneAndListsThem() throws IOException {
        outbox.enqueue(url, "-d", NEW);
        Files.copy(backup, database, REPLACE_EXISTING);

        assertThat(outbox.call("run").ok().err()).contains("1 file", "outbox.unclaimed");
        assertThat(outbox.call("run").ok().err()).isEmpty();

        assertThat(Files.readAllLines(outbox.store.resolve("outbox.unclaimed"))).isEqualTo(bodyFiles());
        assertThat(outbox.store.resolve(bodyFiles().get(0))).hasContent(NEW);
    }

    @Test
    void aHalfCopiedDatabaseCostsNoBodyEvenOnceItsRemainsAreRemoved() throws IOException {
        Files.write(database, Arrays.copyOf(Files.readAllBytes(backup), 8192));
        assertThat(outbox.call("run").err()).contains("damaged");
        for (String name : new Folder(outbox.store).namesStartingWith(Folder.DAMAGED)) {
            Scratch.delete(outbox.store.resolve(name));
        }
        outbox.call("run").ok();

        Files.copy(backup, database, REPLACE_EXISTING);
        outbox.call("run").ok();

        assertThat(server.bodies()).containsExactly(OLD);
    }

    @Test
    void whatATransactionLeftOnEitherSideOfItsCommitIsStillSweptWithoutAWord() throws IOException {
        Folder folder = new Folder(outbox.store);
        List<String> named = bodyFiles();
        Path added;
        try (BodyFiles killedBeforeItsCommit = new BodyFiles(folder)) {
            added = folder.resolve("bodies/" + killedBeforeItsCommit.add(Body.of(NEW)));
        }
        // Closing has deleted it, which a kill would not have done.
        Files.writeString(added, NEW);
        Files.writeString(folder.resolve("bodies/12345678901"), NEW);
        try (BodyFiles killedAfterItsCommit = new BodyFiles(folder)) {
            killedAfterItsCommit.remove(12345678901L);
            killedAfterItsCommit.beforeCommit();
        }
        outbox.call("pause").ok();

        assertThat(outbox.call("run", "-q").expect(75).err()).isEmpty();

        assertThat(bodyFiles()).isEqualTo(named);
    }
}
