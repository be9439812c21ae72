package outbox.store;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.TimeFile;
import outbox.store.files.UnclaimedBodies;
import outbox.store.sqlite.NativeLibrary;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Consistency;
import outbox.store.tables.Feature;
import outbox.store.tables.KnownKeys;
import outbox.store.tables.Schema;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Limits;
import outbox.util.Threads;

/** A store's transactions. Threads may share one instance; they take turns. */
public final class Store implements AutoCloseable {
    /** Makes its holder the store's one runner. */
    public interface RunnerLock extends AutoCloseable {
        @Override
        void close();
    }

    private static final String AUDITED = "outbox.audited";
    private static final long QUICK_TO_AUDIT = 512 << 10;
    private static final Duration AUDIT_EVERY = Duration.ofDays(1);
    private static final int GIVE_WAY_AT_ONCE = 64;
    private static final Duration READER_WAIT = Duration.ofMillis(200);

    private final Folder folder;
    private final Clock clock;
    private final Consumer<String> warnings;
    private final Feature.Factory features;
    private @Nullable Database database;
    private @Nullable String deviceName;

    /**
     * Touches nothing yet.
     *
     * @param warnings told about damage that was met and mended
     */
    public Store(Folder folder, Clock clock, Consumer<String> warnings, Feature.Factory features) {
        this.folder = folder;
        this.features = features;
        this.clock = clock;
        this.warnings = warnings;
        folder.whenFull(this::giveWay);
    }

    /** Lets a second core load SQLite while the first reads the command line. */
    public static void loadDriverInBackground() {
        Threads.start("driver", new NativeLibrary());
    }

    /** What this process's transactions call the device from now on; null for the store's own id. */
    public synchronized void nameDevice(@Nullable String name) {
        deviceName = name;
    }

    public Folder folder() {
        return folder;
    }

    /** Where there is no store, all but {@link #create} and {@link #admit} see an empty one and leave no trace. */
    public synchronized boolean exists() {
        return open(false) != null;
    }

    public synchronized void create() {
        Database created = requireNonNull(open(true));
        read(transaction -> true);
        created.restoreReserve();
    }

    public synchronized <T> T read(Function<Transaction, T> work) {
        return transact(Database.Purpose.UPKEEP, features, transaction -> transaction.read(work));
    }

    /** For an operator's changes, which may spend the whole reserve. A runner then looks at every lane again. */
    public synchronized <T> T write(Function<Transaction, T> work) {
        return commit(Database.Purpose.UPKEEP, features, transaction -> {
            long before = transaction.changes();
            T result = work.apply(transaction);
            if (transaction.changes() != before) {
                transaction.changeLog().noteEverything();
            }
            return result;
        });
    }

    /** Lets the features finish what they have left for later commits, as a runner also would. */
    public void catchUp() {
        while (read(transaction -> transaction.features().isBehind())) {
            write(transaction -> true);
        }
    }

    /** For the runner's changes. */
    public synchronized <T> T deliver(Function<Transaction, T> work) {
        return commit(Database.Purpose.DELIVERY, features, work);
    }

    /**
     * For a runner's notes to itself. No feature takes part, so none does work here that the runner would not hear of.
     */
    public synchronized <T> T annotate(Function<Transaction, T> work) {
        return commit(Database.Purpose.DELIVERY, Feature.Factory.NONE, work);
    }

    /** For new operations: creates the store if need be, and never spends the reserve. */
    public synchronized <T> T admit(Function<Transaction, T> work) {
        requireNonNull(open(true)).restoreReserve();
        return commit(Database.Purpose.INTAKE, features, work);
    }

    /** For an entry of the log, which a full disk must not keep out. Creates the store if need be. */
    public synchronized <T> T log(Function<Transaction, T> work) {
        requireNonNull(open(true)).restoreReserve();
        return commit(Database.Purpose.LOG, features, work);
    }

    /** After operations have left: shrinks the files, which also takes their text off the disk. */
    public void tidy() {
        if (!exists()) {
            return;
        }
        try {
            boolean more = true;
            while (more) {
                more = commit(Database.Purpose.UPKEEP, Feature.Factory.NONE, this::tidySome);
            }
            emptyLog();
        } catch (Failure e) {
            if (e.type() != Failure.Type.FULL) {
                throw e;
            }
            // Shrinking takes a little room too, and the next tidy tries again.
        }
        synchronized (this) {
            requireNonNull(database).restoreReserve();
        }
    }

    /**
     * For a disk that is short of room: lets the oldest of the delivered operations that are whole go. False if there
     * are none.
     */
    private boolean giveWay() {
        if (!read(transaction -> transaction.retention().keepsAny())) {
            return false;
        }
        commit(
                Database.Purpose.UPKEEP,
                Feature.Factory.NONE,
                transaction -> transaction.retention().releaseKept(null, GIVE_WAY_AT_ONCE));
        tidy();
        return true;
    }

    /** Checks the whole database, and salvages it if need be. */
    public void audit() {
        read(transaction -> {
            Consistency.check(transaction);
            return true;
        });
    }

    /** Some damage only hides work, so that no command would meet it. A large store is looked over once a day. */
    public void auditIfDue() {
        TimeFile audited = new TimeFile(folder, AUDITED);
        if (folder.size(Folder.DATABASE) <= QUICK_TO_AUDIT) {
            audit();
        } else if (!audited.isWithin(AUDIT_EVERY, clock.now())) {
            audit();
            audited.set(clock.now());
        }
    }

    /** Null if another runner means to stay. The store must exist. */
    public synchronized @Nullable RunnerLock becomeResident() {
        Locks.Held held = requireNonNull(open(false)).locks.asResident();
        return held == null ? null : held::close;
    }

    /** Null if another runner lives. The store must exist. */
    public synchronized @Nullable RunnerLock becomeRunner() {
        Locks.Held held = requireNonNull(open(false)).locks.asRunner();
        return held == null ? null : held::close;
    }

    /**
     * As {@link #becomeRunner}, for a call that sends only its own lane. Other runs wait for it, and do not go away.
     */
    public synchronized @Nullable RunnerLock becomeRunnerForCall() {
        Locks.Held mark = requireNonNull(open(false)).locks.asCall();
        if (mark == null) {
            return null;
        }
        RunnerLock lock = becomeRunner();
        if (lock == null) {
            mark.close();
            return null;
        }
        return () -> {
            lock.close();
            mark.close();
        };
    }

    public synchronized boolean isRunByCall() {
        try (Locks.Held free = requireNonNull(open(false)).locks.asCall()) {
            return free == null;
        }
    }

    /** Asked inside a write, a "no" holds until its commit: a runner that starts meanwhile cannot claim. */
    public synchronized boolean hasRunner() {
        Database current = open(false);
        return current != null && current.locks.hasRunner();
    }

    /** The database and its WAL. */
    public long databaseSize() {
        return folder.size(Folder.DATABASE) + folder.size(Folder.WAL);
    }

    /** What salvage has set aside, and no person has removed yet. */
    public List<String> damagedFiles() {
        return folder.namesStartingWith(Folder.DAMAGED);
    }

    @Override
    public synchronized void close() {
        Database closing = database;
        database = null;
        folder.closeScratchFiles();
        try {
            if (closing != null) {
                closing.close();
            }
        } catch (IOException | SqlError | Failure e) {
            // All is committed by now. Failing here would make a caller send again what is already stored.
            warnings.accept("could not close the store cleanly: " + Failure.cause(e));
        }
    }

    /** A step small enough for a full disk, and for other writers to get between. Says whether there is more. */
    private boolean tidySome(Transaction transaction) {
        int most = transaction.isTight() ? 64 : 1024;
        transaction.waits().prune(clock.now());
        if (transaction.retention().releaseKept(transaction.isTight() ? null : clock.now(), most)
                || transaction.receipts().prune(most)
                || transaction.knownKeys().prune(KnownKeys.KEPT, most)
                || transaction.space().shrink(most)) {
            return true;
        }
        // The rows that a salvage lost may name files that a person still wants.
        if (damagedFiles().isEmpty()) {
            new UnclaimedBodies(folder, warnings).note(transaction.space().sweep());
        }
        return false;
    }

    /** Deleted text lingers in the WAL until it is cut. A reader in the way only puts that off. */
    private synchronized void emptyLog() {
        requireNonNull(database).run(Database.Purpose.UPKEEP, sql -> {
            sql.setBusyWait(READER_WAIT);
            try {
                sql.script("PRAGMA wal_checkpoint(TRUNCATE)");
                return true;
            } finally {
                sql.setBusyWait(Limits.LOCK_WAIT);
            }
        });
    }

    private <T> T commit(Database.Purpose purpose, Feature.Factory attached, Function<Transaction, T> work) {
        return transact(purpose, attached, transaction -> transaction.write(this::hasRunner, work));
    }

    private synchronized <T> T transact(
            Database.Purpose purpose, Feature.Factory attached, Function<Transaction, T> run) {
        Database current = open(false);
        if (current != null) {
            return current.run(purpose, sql -> run.apply(begin(sql, current.isTight(), attached)));
        }
        try (Sql empty = Schema.inMemory(Schema.FORMAT)) {
            return run.apply(begin(empty, false, attached));
        }
    }

    private Transaction begin(Sql sql, boolean tight, Feature.Factory attached) {
        Transaction transaction = new Transaction(sql, folder, tight, attached);
        transaction.meta().nameDevice(deviceName);
        return transaction;
    }

    private @Nullable Database open(boolean create) {
        try {
            if (database == null) {
                boolean present = Database.isPresent(folder);
                if (!present && create) {
                    folder.create();
                    // A new store has no damage to hide, so its first audit as a large one is due in a day.
                    new TimeFile(folder, AUDITED).set(clock.now());
                }
                database = present || create ? new Database(folder, clock, warnings, features) : null;
            }
            return database;
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }
}
