package outbox.store;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.Reserve;
import outbox.store.files.UnclaimedBodies;
import outbox.store.migration.Migration;
import outbox.store.salvage.Salvage;
import outbox.store.salvage.Wal;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Feature;
import outbox.store.tables.Schema;
import outbox.util.Clock;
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

    private static final int CHECKPOINT_PAGES = 500;
    private static final int TIGHT_CHECKPOINT_PAGES = 32;

    private final Folder folder;
    private final Path file;
    final Locks locks;
    private final Migration migration;
    private final Reserve reserve;
    private final Clock clock;
    private final Consumer<String> warnings;
    private final Feature.Factory features;
    private @Nullable Sql sql;
    private @Nullable Object identity;
    private Locks.@Nullable Held connected;
    private boolean logChecked;
    private boolean tight;

    Database(Folder folder, Clock clock, Consumer<String> warnings, Feature.Factory features) throws IOException {
        this.features = features;
        this.folder = folder;
        locks = Locks.open(folder);
        this.clock = clock;
        this.warnings = warnings;
        file = folder.resolve(Folder.DATABASE);
        reserve = new Reserve(folder);
        migration = new Migration(folder, reserve, clock, warnings);
    }

    /** Whether there is a database, or the remains of one. */
    static boolean isPresent(Folder folder) throws IOException {
        // The database is looked for twice, in case a salvage or a migration was moving it.
        return folder.has(Folder.DATABASE)
                || folder.has(Folder.DATABASE + Salvage.READY)
                || folder.has(Folder.WAL)
                || Migration.isUnderWay(folder)
                || folder.has(Folder.DATABASE);
    }

    /** Whether the disk has been found full, so that we keep less and checkpoint sooner. */
    boolean isTight() {
        return tight;
    }

    <T> T run(Purpose purpose, Function<Sql, T> work) {
        try {
            for (boolean salvaged = false; ; ) {
                try {
                    Locks.Held held = locks.shared();
                    try (held) {
                        Sql current = current();
                        if (current != null) {
                            return work.apply(current);
                        }
                    }
                    prepare();
                } catch (SqlError error) {
                    if (isFull(error)) {
                        makeRoom(purpose);
                    } else if (!salvaged && isDamage(error)) {
                        salvaged = replace(Failure.cause(error), purpose);
                    } else {
                        throw explain(error);
                    }
                }
            }
        } catch (IOException e) {
            throw Folder.isLackOfRoom(e) ? full() : folder.unusable(e);
        }
    }

    void close() throws IOException {
        // The last connection to close checkpoints and removes the WAL, which must not meet a salvage.
        Locks.Held held = locks.shared();
        try (held) {
            disconnect();
            if (tight) {
                reserve.restore();
            }
        } finally {
            locks.close();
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

    /** A connection to the file that is in place now, or null if it must be prepared first. */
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
        // The first to connect would have SQLite recover the WAL, which must be checked before that.
        if (found == null || (!logChecked && folder.size(Folder.WAL) > 0 && !locks.isAnyoneConnected())) {
            return null;
        }
        logChecked = false;
        identity = found.fileKey();
        connected = locks.connected();
        Sql opened = Sql.open(file);
        sql = opened;

        try {
            checkFormat(opened);
            Schema.configure(opened);
            paceCheckpoints();
            if (Migration.isUnderWay(folder)) {
                disconnect();
                return null;
            }
            new UnclaimedBodies(folder, warnings).dropListIfStale(() -> namedBodies(opened));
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

    private static Set<Long> namedBodies(Sql opened) {
        return Set.copyOf(opened.list("SELECT body_file FROM operation WHERE body_file IS NOT NULL", Row::number));
    }

    /** A newer one is refused before anything touches it. An older one is replaced, as a damaged one is. */
    private void checkFormat(Sql opened) {
        long format = opened.number("PRAGMA user_version");
        boolean flipped = false;
        for (int known = 1; known <= Schema.FORMAT; known++) {
            flipped |= Long.bitCount(format ^ known) == 1 && Schema.hasTables(opened, known);
        }
        if (format > Schema.FORMAT && !flipped) {
            throw new Failure(
                    Failure.Type.STORE,
                    "the store " + folder.path() + " has format " + format + ", which is newer than this outbox reads ("
                            + Schema.FORMAT + "). It was not touched; upgrade outbox.");
        }
        if (format != Schema.FORMAT || !Schema.hasTables(opened, Schema.FORMAT)) {
            throw new SqlError("it names no format, or the wrong one");
        }
        if (!opened.first("PRAGMA journal_mode", Row::text).orElse("").equals("wal")) {
            throw new SqlError("it has left WAL mode");
        }
    }

    /** Creates the database, or sees to what a kill left. */
    private void prepare() throws IOException {
        Locks.Held held = locks.exclusive();
        try (held) {
            Salvage salvage = new Salvage(folder, Folder.DATABASE, clock, features);
            if (salvage.wasInterrupted()) {
                warnings.accept(salvage.finish());
            } else if (Migration.isUnderWay(folder)) {
                migration.finish();
            } else if (!folder.has(Folder.DATABASE) && folder.size(Folder.WAL) > 0) {
                // An empty file is damage, and its salvage reads the WAL.
                folder.open(Folder.DATABASE).close();
            } else if (!folder.has(Folder.DATABASE)) {
                new UnclaimedBodies(folder, warnings).noteNewDatabase();
                Schema.install(folder, Schema.build(folder));
            } else {
                if (folder.has(Folder.WAL)
                        && !locks.isAnyoneConnected()
                        && Wal.check(folder.resolve(Folder.WAL)) != Wal.State.SOUND) {
                    salvage(salvage, salvage.format(), "its WAL fails a checksum", Purpose.UPKEEP);
                }
                logChecked = true;
            }
        }
    }

    /** Salvages the file, or begins its migration if its rows are of format 1. Says whether it was a salvage. */
    private boolean replace(String symptom, Purpose purpose) throws IOException {
        Locks.Held held = locks.exclusive();
        try (held) {
            try {
                BasicFileAttributes found = Folder.attributes(file);
                if (found == null || !found.fileKey().equals(identity)) {
                    return false;
                }
                Salvage salvage = new Salvage(folder, Folder.DATABASE, clock, features);
                if (salvage.format() < Schema.FORMAT && !Migration.isUnderWay(folder)) {
                    migration.begin(sql);
                    return false;
                }
                salvage(salvage, Schema.FORMAT, symptom, purpose);
                return true;
            } finally {
                // Only now: SQLite leaves a file that has been moved as it is.
                disconnect();
            }
        } catch (SqlError e) {
            throw explain(e).at("the store is damaged or of an older format, and was left as it is");
        }
    }

    private void salvage(Salvage salvage, int format, String symptom, Purpose purpose) throws IOException {
        // The copy may need about as much room as the original.
        tight |= reserve.spendUntilFree(
                folder.size(Folder.DATABASE) + folder.size(Folder.WAL) + Reserve.SIZE, purpose.floor);
        warnings.accept(salvage.run(format, symptom));
    }

    private void paceCheckpoints() {
        if (sql != null) {
            sql.script("PRAGMA wal_autocheckpoint = " + (tight ? TIGHT_CHECKPOINT_PAGES : CHECKPOINT_PAGES));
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
        return error.type() == SqlError.Type.FULL || (error.type() == SqlError.Type.DISK && reserve.isDiskFull());
    }

    /** An error that no statement of ours should meet is damage only if a check of the file agrees. */
    private boolean isDamage(SqlError error) {
        if (error.type() == SqlError.Type.READ_ONLY) {
            // One bit in the header says so too.
            return Files.isWritable(folder.path())
                    && folder.namesStartingWith(Folder.DATABASE + "-").stream()
                            .allMatch(name -> Files.isWritable(folder.resolve(name)));
        }
        if (error.type() != SqlError.Type.UNEXPECTED || sql == null) {
            return error.type() == SqlError.Type.DAMAGE;
        }
        Locks.Held held = locks.shared();
        try (held) {
            return !Schema.isSound(sql, Schema.FORMAT);
        } catch (SqlError e) {
            return e.type() == SqlError.Type.DAMAGE || e.type() == SqlError.Type.UNEXPECTED;
        }
    }

    private Failure explain(SqlError error) {
        if (isFull(error)) {
            return full();
        }
        return switch (error.type()) {
            case UNEXPECTED -> throw error;
            case BUSY -> folder.busy();
            case SYNC ->
                new Failure(
                        Failure.Type.STORE,
                        "the disk of " + folder.path()
                                + " failed a sync, so the last change may have been stored or not, and may yet appear. Repeat an enqueue only under the same --key.");
            default -> folder.unusable(error);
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
        Locks.Held held = connected;
        connected = null;
        try (held) {
            if (closing != null) {
                closing.close();
            }
        }
    }
}
