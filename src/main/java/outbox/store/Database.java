package outbox.store;

import java.io.IOException;
import java.nio.file.Files;
import java.util.function.Consumer;
import java.util.function.Function;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.Reserve;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Feature;
import outbox.store.tables.Schema;
import outbox.util.Clock;
import outbox.util.Failure;

/**
 * Runs work against the database, and runs it again once a full disk or a damaged file has been seen to. The
 * {@link Connection} opens the file, and the {@link DatabaseFile} replaces it.
 */
final class Database {
    /** Who is asking, which decides how much of the reserve must be left. */
    enum Purpose {
        INTAKE(Long.MAX_VALUE),
        LOG(Reserve.FOR_DRAINING),
        /** Leaves enough for an operator to discard what cannot be delivered. */
        DELIVERY(512 << 10),
        UPKEEP(0);

        private final long floor;

        Purpose(long floor) {
            this.floor = floor;
        }
    }

    private final Folder folder;
    final Locks locks;
    private final Reserve reserve;
    private final Connection connection;
    private final DatabaseFile file;

    Database(Folder folder, Clock clock, Consumer<String> warnings, Feature.Factory features) throws IOException {
        this.folder = folder;
        locks = Locks.open(folder);
        reserve = new Reserve(folder);
        connection = new Connection(folder, locks, warnings);
        file = new DatabaseFile(folder, locks, connection, clock, warnings, features);
    }

    /** Whether there is a database, or the remains of one. */
    static boolean isPresent(Folder folder) throws IOException {
        return DatabaseFile.isPresent(folder);
    }

    /** Whether the disk has been found full, so that we keep less and checkpoint sooner. */
    boolean isTight() {
        return connection.isTight();
    }

    <T> T run(Purpose purpose, Function<Sql, T> work) {
        try {
            // Damage that is still there after a salvage would otherwise set off one after another.
            boolean salvaged = false;
            while (true) {
                try {
                    return connectAndRun(work);
                } catch (SqlError error) {
                    if (isFull(error)) {
                        makeRoom(purpose);
                    } else if (!salvaged && isDamage(error)) {
                        salvaged = replaceFile(error, purpose);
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
            connection.close();
            if (isTight()) {
                reserve.restore();
            }
        } finally {
            locks.close();
        }
    }

    /** Takes the reserve back, and says whether it is whole. */
    boolean restoreReserve() {
        boolean whole = reserve.restore();
        if (isTight() && whole && folder.freeBytes() > Reserve.SIZE) {
            connection.setTight(false);
            connection.paceCheckpoints();
        }
        return whole;
    }

    private <T> T connectAndRun(Function<Sql, T> work) throws IOException {
        while (true) {
            Locks.Held held = locks.shared();
            try (held) {
                Sql sql = connection.get();
                if (sql != null) {
                    return work.apply(sql);
                }
            }
            prepareFile();
        }
    }

    private void prepareFile() throws IOException {
        try {
            file.prepare();
        } catch (SqlError error) {
            if (isFull(error)) {
                throw error;
            }
            // It has salvaged what it could, so trying again would only go round in circles.
            throw explain(error);
        }
    }

    /** Says whether it was a salvage. */
    private boolean replaceFile(SqlError symptom, Purpose purpose) throws IOException {
        try {
            return file.replace(Failure.cause(symptom), purpose.floor);
        } catch (SqlError e) {
            throw explain(e).at("the store is damaged or of an older format, and was left as it is");
        }
    }

    private void makeRoom(Purpose purpose) throws IOException {
        if (!reserve.spend(purpose.floor)) {
            throw full();
        }
        connection.setTight(true);
        Locks.Held held = locks.shared();
        try (held) {
            connection.paceCheckpoints();
            Sql sql = connection.existing();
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
        Sql sql = connection.existing();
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
}
