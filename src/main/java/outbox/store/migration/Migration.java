package outbox.store.migration;

import java.io.IOException;
import java.nio.channels.FileLock;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.Reserve;
import outbox.store.salvage.Salvage;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Feature;
import outbox.store.tables.Schema;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * Takes a store from format 1 to the current one. The old database is set aside, a new one takes its place, and the
 * rows move across. While the old one is there, nothing else may use the store. The caller holds the exclusive lock.
 *
 * <p>It must be a new file: a process of 0.1.0 checks the format only when the file changes, and would take new tables
 * in its own file for damage.
 */
public final class Migration {
    static final String OLD = Folder.DATABASE + ".format1";

    private static final Duration EXIT_WAIT = Duration.ofSeconds(5);

    private final Folder folder;
    private final Reserve reserve;
    private final Consumer<String> warnings;
    private final Clock clock;

    public Migration(Folder folder, Reserve reserve, Clock clock, Consumer<String> warnings) {
        this.folder = folder;
        this.reserve = reserve;
        this.clock = clock;
        this.warnings = warnings;
    }

    public static boolean isUnderWay(Folder folder) throws IOException {
        return folder.has(OLD) || folder.has(OLD + Salvage.READY);
    }

    /**
     * Sets the old database aside, unless the disk is too full to go on. {@code old} is connected to it, if it can be.
     */
    public void begin(@Nullable Sql old) throws IOException {
        Format1.makeRoom(folder, reserve, largestBody(old));
        String built = Schema.build(folder);
        try (OldLocks oldLocks = new OldLocks(folder)) {
            oldLocks.bar();
            List<FileLock> alone = oldLocks.await(Locks.TRANSACTIONS, Limits.LOCK_WAIT);
            if (alone == null) {
                oldLocks.unbar();
                throw new Failure(
                        Failure.Type.STORE,
                        "an older outbox holds the store " + folder.path() + "; stop it, and try again");
            }
            folder.rename(Folder.DATABASE, OLD);
            swap(built);
            for (FileLock lock : alone) {
                lock.release();
            }
            // Its runner removes the socket as it leaves, which must not be ours by then.
            oldLocks.await(Locks.RUNNING, EXIT_WAIT);
        }
    }

    /** Goes on from wherever a kill or a full disk stopped it. */
    public void finish() throws IOException {
        reserve.spendUntilFree(Format1.WORKING_ROOM, 0);
        if (!folder.has(Folder.DATABASE)) {
            swap(Schema.build(folder));
        }
        salvageIfDamaged();
        try (Sql sql = Sql.open(folder.resolve(Folder.DATABASE))) {
            new Format1(sql, folder, reserve).moveAll();
        }
        // From here on, the new database's format is what turns 0.1.0 away.
        new OldLocks(folder).unbar();
        // The database goes first, since it would be damaged without its WAL.
        for (String name : folder.namesStartingWith(OLD)) {
            folder.delete(name);
        }
        Folder.sync(folder.path());
        reserve.restore();
    }

    private void swap(String built) throws IOException {
        folder.rename(Folder.WAL, OLD + "-wal");
        Schema.install(folder, built);
    }

    private void salvageIfDamaged() throws IOException {
        Salvage salvage = new Salvage(folder, OLD, clock, Feature.Factory.NONE);
        if (salvage.wasInterrupted()) {
            warnings.accept(salvage.finish());
        }
        // SQLite would take an empty file for a new database, and delete its WAL.
        try (Sql old = folder.size(OLD) < Schema.PAGE_SIZE ? null : Sql.open(folder.resolve(OLD))) {
            String symptom = old == null ? "the file is empty or cut short" : symptom(old);
            if (symptom != null) {
                reserve.spendUntilFree(folder.size(OLD) + folder.size(OLD + "-wal") + Reserve.SIZE, 0);
                warnings.accept(salvage.run(1, symptom));
            }
        }
    }

    private static @Nullable String symptom(Sql old) {
        try {
            return Schema.isSound(old, 1) ? null : "it fails SQLite's integrity check";
        } catch (SqlError e) {
            if (e.type() != SqlError.Type.DAMAGE && e.type() != SqlError.Type.UNEXPECTED) {
                throw e;
            }
            return Failure.cause(e);
        }
    }

    private static long largestBody(@Nullable Sql old) {
        try {
            return old == null ? 0 : old.number("SELECT max(body_length) FROM operation WHERE body IS NULL");
        } catch (SqlError damaged) {
            return 0;
        }
    }
}
