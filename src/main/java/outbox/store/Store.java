package outbox.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.sqlite.NativeLibrary;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Clock;
import outbox.util.Failure;

/** A store's transactions. Threads may share one instance; they take turns. */
public final class Store implements AutoCloseable {
    /** Makes its holder the store's one runner. */
    public interface RunnerLock extends AutoCloseable {
        @Override
        void close();
    }

    private record Opened(Locks locks, Database database) {}

    private final Folder folder;
    private final Clock clock;
    private final Consumer<String> notices;
    private @Nullable Opened opened;
    private @Nullable Transaction active;

    /**
     * Touches nothing yet.
     *
     * @param notices told about damage that was met and mended
     */
    public Store(Folder folder, Clock clock, Consumer<String> notices) {
        this.folder = folder;
        this.clock = clock;
        this.notices = notices;
    }

    /** Lets a second core load SQLite while the first reads the command line. */
    public static void loadDriverInBackground() {
        new NativeLibrary().start();
    }

    public Folder folder() {
        return folder;
    }

    /** Where there is no store, all but {@link #create} and {@link #admit} see an empty one and leave no trace. */
    public synchronized boolean exists() {
        return open(false) != null;
    }

    public synchronized void create() {
        open(true);
        read(transaction -> true);
        requireNonNull(opened).database.restoreReserve();
    }

    /** May be called inside another transaction on the same thread, and then joins it. */
    public synchronized <T> T read(Function<Transaction, T> work) {
        return active != null ? work.apply(active) : transact(Database.Purpose.UPKEEP, "BEGIN", work);
    }

    /** For an operator's changes, which may spend the whole reserve. */
    public synchronized <T> T write(Function<Transaction, T> work) {
        return transact(Database.Purpose.UPKEEP, "BEGIN IMMEDIATE", work);
    }

    /** For the runner's changes. */
    public synchronized <T> T deliver(Function<Transaction, T> work) {
        return transact(Database.Purpose.DELIVERY, "BEGIN IMMEDIATE", work);
    }

    /** For new operations: creates the store if need be, and never spends the reserve. */
    public synchronized <T> T admit(Function<Transaction, T> work) {
        Database database = requireNonNull(open(true)).database;
        database.restoreReserve();
        return transact(Database.Purpose.INTAKE, "BEGIN IMMEDIATE", work);
    }

    /** After operations have left: shrinks the files, which also takes their text off the disk. */
    public void tidy() {
        if (!exists()) {
            return;
        }
        try {
            boolean more = true;
            while (more) {
                more = write(transaction -> Upkeep.step(transaction, clock.now()));
            }
            outsideTransaction(Upkeep::emptyLog);
        } catch (Failure e) {
            if (e.type() != Failure.Type.FULL) {
                throw e;
            }
            // Shrinking takes a little room too, and the next tidy tries again.
        }
        synchronized (this) {
            requireNonNull(opened).database.restoreReserve();
        }
    }

    /** Null if another runner lives. The store must exist. */
    public synchronized @Nullable RunnerLock becomeRunner() {
        try {
            Locks.Held held = requireNonNull(open(false)).locks.asRunner();
            return held == null ? null : () -> release(held);
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** Asked inside a write, a "no" holds until its commit: a runner that starts meanwhile cannot claim. */
    public synchronized boolean hasRunner() {
        try {
            Opened current = open(false);
            return current != null && current.locks.hasRunner();
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    /** The database and its WAL. */
    public long size() {
        return folder.size(Folder.DATABASE) + folder.size(Folder.DATABASE + "-wal");
    }

    /** What salvage has set aside, and no person has removed yet. */
    public List<String> damagedFiles() {
        return folder.namesStartingWith(Folder.DAMAGED);
    }

    @Override
    public synchronized void close() {
        Opened closing = opened;
        opened = null;
        if (closing == null) {
            return;
        }
        try {
            try {
                closing.database.close();
            } finally {
                closing.locks.close();
            }
        } catch (IOException | SqlError e) {
            // All is committed by now. Failing here would make a caller send again what is already stored.
            notices.accept("could not close the store cleanly: " + Failure.cause(e));
        }
    }

    static Failure unusable(Folder folder, Exception cause) {
        return new Failure(Failure.Type.STORE, "cannot use the store " + folder.path() + ": " + Failure.cause(cause));
    }

    private synchronized void outsideTransaction(Consumer<Sql> work) {
        try {
            requireNonNull(opened).database.run(Database.Purpose.UPKEEP, sql -> {
                work.accept(sql);
                return true;
            });
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    private <T> T transact(Database.Purpose purpose, String begin, Function<Transaction, T> work) {
        Opened current = open(false);
        if (current == null) {
            try (Sql empty = Sql.inMemory()) {
                Schema.migrate(empty);
                return within(new Transaction(this, empty, 0, false), begin, work);
            }
        }
        Database database = current.database;
        try {
            return database.run(
                    purpose,
                    sql -> within(new Transaction(this, sql, database.openings(), database.isTight()), begin, work));
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    private <T> T within(Transaction transaction, String begin, Function<Transaction, T> work) {
        Sql sql = transaction.sql;
        sql.update(begin);
        active = transaction;
        boolean committed = false;
        try {
            T result = work.apply(transaction);
            transaction.kinds().flush();
            sql.update("COMMIT");
            committed = true;
            return result;
        } finally {
            active = null;
            if (!committed) {
                rollBack(sql);
            }
        }
    }

    private static void rollBack(Sql sql) {
        try {
            sql.script("ROLLBACK");
        } catch (SqlError e) {
            // After some errors SQLite has rolled back by itself; the first error is the one to report.
        }
    }

    private @Nullable Opened open(boolean create) {
        try {
            if (opened == null) {
                boolean present = Database.isPresent(folder);
                if (!present && !create) {
                    return null;
                }
                if (!present) {
                    folder.create();
                }
                Locks locks = Locks.open(folder);
                opened = new Opened(locks, new Database(folder, locks, clock, notices));
            }
            return opened;
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }

    private void release(Locks.Held held) {
        try {
            held.close();
        } catch (IOException e) {
            throw unusable(folder, e);
        }
    }
}
