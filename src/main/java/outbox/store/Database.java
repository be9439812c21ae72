package outbox.store;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.Reserve;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Clock;
import outbox.util.Durations;
import outbox.util.Failure;

/** Runs work against the database file, whatever has become of that file or its disk since the last time. */
final class Database {
    /** Who is asking, which decides how much of the reserve must be left. */
    enum Purpose {
        INTAKE(Long.MAX_VALUE),
        /** Leaves enough for an operator to discard what cannot be delivered. */
        DELIVERY(512 << 10),
        UPKEEP(0);

        private final long floor;

        Purpose(long floor) {
            this.floor = floor;
        }
    }

    private static final String NEW = Folder.DATABASE + ".new";
    private static final String WAL = Folder.DATABASE + "-wal";
    private static final int CHECKPOINT_PAGES = 500;
    private static final int TIGHT_CHECKPOINT_PAGES = 32;

    private final Folder folder;
    private final Path file;
    private final Locks locks;
    private final Reserve reserve;
    private final Clock clock;
    private final Consumer<String> notices;
    private @Nullable Sql sql;
    private @Nullable Object identity;
    private long openings;
    private boolean tight;

    Database(Folder folder, Locks locks, Clock clock, Consumer<String> notices) {
        this.folder = folder;
        this.locks = locks;
        this.clock = clock;
        this.notices = notices;
        file = folder.resolve(Folder.DATABASE);
        reserve = new Reserve(folder);
    }

    /** Whether there is a database, or the remains of one. */
    static boolean isPresent(Folder folder) throws IOException {
        for (String name : List.of(Folder.DATABASE, Salvage.READY, WAL, Folder.DATABASE)) {
            // The database is looked for twice, in case a salvage was moving it.
            if (Folder.attributes(folder.resolve(name)) != null) {
                return true;
            }
        }
        return false;
    }

    /** Whether the disk has been found full, so that we keep less and checkpoint sooner. */
    boolean isTight() {
        return tight;
    }

    long openings() {
        return openings;
    }

    <T> T run(Purpose purpose, Function<Sql, T> work) throws IOException {
        boolean salvaged = false;
        while (true) {
            SqlError error;
            Locks.Held held = locks.shared();
            try (held) {
                Sql current = current();
                if (current != null) {
                    return work.apply(current);
                }
                error = null;
            } catch (SqlError e) {
                error = e;
            }
            if (error == null) {
                create();
            } else if (isFull(error)) {
                makeRoom(purpose);
            } else if (!salvaged && isDamage(error)) {
                salvage(Failure.cause(error), purpose);
                salvaged = true;
            } else {
                throw explain(error);
            }
        }
    }

    /** Takes the reserve back, and says whether it is whole. */
    boolean restoreReserve() {
        boolean whole = reserve.restore();
        if (tight && whole && folder.freeBytes() > Reserve.SIZE) {
            tight = false;
            paceCheckpoints();
        }
        return whole;
    }

    void close() throws IOException {
        // The last connection to close checkpoints and removes the WAL, which must not meet a salvage.
        Locks.Held held = locks.shared();
        try (held) {
            disconnect();
        }
        if (tight) {
            reserve.restore();
        }
    }

    /** A connection to the file that is in place now, or null if there is no such file. */
    private @Nullable Sql current() throws IOException {
        BasicFileAttributes found = Folder.attributes(file);
        if (sql != null && found != null && found.fileKey().equals(identity) && found.size() >= Schema.PAGE_SIZE) {
            return sql;
        }
        if (!locks.inPlace()) {
            throw new Failure(Failure.Type.MISSING, "the store " + folder.path() + " was removed while in use");
        }
        if (found != null && !found.isRegularFile()) {
            throw new IOException(Folder.DATABASE + " is not a file");
        }
        if (found != null && !(Files.isReadable(file) && Files.isWritable(file))) {
            throw new AccessDeniedException(file.toString());
        }
        if (found != null && found.size() < Schema.PAGE_SIZE) {
            // SQLite would take an empty file for a new database, and delete its WAL.
            identity = found.fileKey();
            throw new SqlError("the file is empty or cut short");
        }
        disconnect();
        if (found == null) {
            return null;
        }
        identity = found.fileKey();
        Sql opened = Sql.open(file);
        sql = opened;
        openings++;
        try {
            Schema.check(opened, folder.path());
            // FAST overwrites deleted text on pages that stay; Upkeep cuts the freed pages off the file.
            opened.script("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST;"
                    + "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON; PRAGMA journal_size_limit = 4194304");
            paceCheckpoints();
            return opened;
        } catch (Failure newer) {
            disconnect();
            throw newer;
        } catch (SqlError e) {
            if (e.type() == SqlError.Type.DAMAGE || e.type() == SqlError.Type.UNEXPECTED) {
                // No statement of ours is at fault this early. Closing now would checkpoint into the file to be kept.
                throw new SqlError(Failure.cause(e));
            }
            disconnect();
            throw e;
        }
    }

    private void paceCheckpoints() {
        if (sql != null) {
            sql.script("PRAGMA wal_autocheckpoint = " + (tight ? TIGHT_CHECKPOINT_PAGES : CHECKPOINT_PAGES));
        }
    }

    private void create() throws IOException {
        Locks.Held held = locks.exclusive();
        try (held) {
            if (Folder.attributes(file) != null) {
                return;
            }
            if (Folder.attributes(folder.resolve(Salvage.READY)) != null) {
                notices.accept(new Salvage(folder, clock).finish());
            } else if (folder.size(WAL) > 0) {
                notices.accept(new Salvage(folder, clock).run("the file is gone, and only its WAL is left"));
            } else {
                try (Sql fresh = Schema.begin(folder, NEW)) {
                    Schema.seal(fresh, folder.resolve(NEW));
                }
                folder.delete(Folder.DATABASE + "-shm");
                folder.rename(NEW, Folder.DATABASE);
            }
        } catch (SqlError e) {
            throw explain(e);
        }
    }

    private void salvage(String symptom, Purpose purpose) throws IOException {
        Locks.Held held = locks.exclusive();
        try (held) {
            try {
                BasicFileAttributes found = Folder.attributes(file);
                if (found != null && found.fileKey().equals(identity)) {
                    // The copy may need about as much room as the original.
                    while (folder.freeBytes() < found.size() + folder.size(WAL) + Reserve.SIZE
                            && reserve.spend(purpose.floor)) {
                        tight = true;
                    }
                    notices.accept(new Salvage(folder, clock).run(symptom));
                }
            } finally {
                // Only now: SQLite leaves a file that has been moved as it is.
                disconnect();
            }
        } catch (SqlError e) {
            throw explain(e).at("the store is damaged, and was left as it is because salvage failed");
        }
    }

    private void makeRoom(Purpose purpose) throws IOException {
        if (!reserve.spend(purpose.floor)) {
            throw full();
        }
        tight = true;
        Locks.Held held = locks.shared();
        try (held) {
            paceCheckpoints();
            if (sql != null) {
                sql.script("PRAGMA wal_checkpoint(PASSIVE)");
            }
        } catch (SqlError stillFull) {
            // The next try meets it again, and spends more.
        }
    }

    /** A full disk shows as many errors, depending on which file could not grow. */
    private boolean isFull(SqlError error) {
        return error.type() == SqlError.Type.FULL || (error.type() == SqlError.Type.DISK && folder.isFull());
    }

    /** An error that no statement of ours should meet is damage only if a check of the file agrees. */
    private boolean isDamage(SqlError error) throws IOException {
        if (error.type() != SqlError.Type.UNEXPECTED || sql == null) {
            return error.type() == SqlError.Type.DAMAGE;
        }
        Locks.Held held = locks.shared();
        try (held) {
            return !Verification.isSound(sql);
        } catch (SqlError e) {
            return e.type() == SqlError.Type.DAMAGE;
        }
    }

    private Failure explain(SqlError error) {
        if (isFull(error)) {
            return full();
        }
        return switch (error.type()) {
            case UNEXPECTED -> throw error;
            case BUSY ->
                new Failure(
                        Failure.Type.STORE,
                        "the store " + folder.path() + " is busy: another process has held it for "
                                + Durations.format(Sql.BUSY_WAIT) + ". Nothing was changed; try again.");
            default -> Store.unusable(folder, error);
        };
    }

    private Failure full() {
        return new Failure(
                Failure.Type.FULL,
                "the disk of " + folder.path()
                        + " is full; what is stored is safe. Free some space, or see `outbox discard --help`.");
    }

    private void disconnect() {
        Sql closing = sql;
        sql = null;
        if (closing != null) {
            closing.close();
        }
    }
}
