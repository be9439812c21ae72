package outbox.store.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * The store's locks, as bytes of one file. They die with the process. The system also drops them all when the process
 * closes any handle on that file, so a process shares one instance per store.
 */
public final class Locks {
    public static final int RUNNING = 1;
    public static final int TRANSACTIONS = 2;
    private static final int ELECTION = 0;
    private static final int CONNECTED = 3;
    private static final int RESIDENT = 4;
    private static final int CALL = 5;

    /** Each format has its own, so that a migration can lock the earlier releases out. */
    public static final String FILE = "outbox.3.locks";

    private static final Map<Object, Locks> OPEN = new HashMap<>();

    /** A lock that is held until closed. */
    public interface Held extends AutoCloseable {
        @Override
        void close();
    }

    private final Object identity;
    private final Folder folder;
    private final FileChannel channel;
    private final ReentrantReadWriteLock threads = new ReentrantReadWriteLock();
    private int users;
    private final Share transactions = new Share(TRANSACTIONS);
    private final Share connections = new Share(CONNECTED);
    private boolean running;

    private Locks(Folder folder) throws IOException {
        this.folder = folder;
        channel = folder.open(FILE);
        identity = identity(folder);
    }

    public static Locks open(Folder folder) throws IOException {
        synchronized (OPEN) {
            Locks locks = OPEN.get(identity(folder));
            if (locks == null) {
                locks = new Locks(folder);
                OPEN.put(locks.identity, locks);
            }
            locks.users++;
            return locks;
        }
    }

    public void close() throws IOException {
        synchronized (OPEN) {
            if (--users == 0) {
                OPEN.remove(identity);
                channel.close();
            }
        }
    }

    /** False once someone has removed the file, after which these locks exclude nobody. */
    public boolean inPlace() throws IOException {
        return identity.equals(identity(folder));
    }

    /** Held around every transaction, to keep salvage out. */
    public Held shared() {
        return within(threads.readLock(), transactions::enter);
    }

    /** Held while the database file is created or replaced. */
    public Held exclusive() {
        return within(threads.writeLock(), () -> await(TRANSACTIONS, false));
    }

    /**
     * Becomes the store's one runner, or returns null if there is one. The election has a byte to itself, so that a
     * command that only looks for a runner is never taken for one.
     */
    public synchronized @Nullable Held asRunner() {
        Held elected = tryLock(ELECTION);
        if (elected == null) {
            return null;
        }
        Held lock = awaitOrElse(elected);
        running = true;
        return () -> {
            synchronized (this) {
                running = false;
                lock.close();
                elected.close();
            }
        };
    }

    public synchronized boolean hasRunner() {
        try (Held free = running ? null : take(RUNNING, true)) {
            return free == null;
        }
    }

    /** Held while the database is open. */
    public Held connected() {
        return connections.enter();
    }

    public boolean isAnyoneConnected() {
        return connections.isHeld();
    }

    /** Marks the one runner that means to stay. Null if there is one. */
    public @Nullable Held asResident() {
        return tryLock(RESIDENT);
    }

    /** Marks a runner that is there only for one call. Null if there is one. */
    public @Nullable Held asCall() {
        return tryLock(CALL);
    }

    /** Null if a process has that byte, this one included. */
    @Nullable
    Held tryLock(long position) {
        return take(position, false);
    }

    private @Nullable Held take(long position, boolean shared) {
        try {
            FileLock lock = channel.tryLock(position, 1, shared);
            return lock == null ? null : () -> release(lock);
        } catch (OverlappingFileLockException ours) {
            return null;
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    private void release(FileLock lock) {
        try {
            lock.release();
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    private Held await(long position, boolean shared) {
        for (long start = System.nanoTime(); System.nanoTime() - start < Limits.LOCK_WAIT.toNanos(); ) {
            Held held = take(position, shared);
            if (held != null) {
                return held;
            }
            LockSupport.parkNanos(500_000);
        }
        throw folder.busy();
    }

    private Held awaitOrElse(Held elected) {
        try {
            return await(RUNNING, false);
        } catch (Failure e) {
            elected.close();
            throw e;
        }
    }

    /** Another thread holds its lock only while it works, or waits for a process within the limit. */
    private static Held within(Lock amongThreads, Supplier<Held> amongProcesses) {
        amongThreads.lock();
        try {
            Held held = amongProcesses.get();
            return () -> {
                try {
                    held.close();
                } finally {
                    amongThreads.unlock();
                }
            };
        } catch (RuntimeException e) {
            amongThreads.unlock();
            throw e;
        }
    }

    private static Object identity(Folder folder) throws IOException {
        BasicFileAttributes attributes = Folder.attributes(folder.resolve(FILE));
        return attributes == null ? "" : attributes.fileKey();
    }

    /** A shared lock, which the process holds while any of its threads does. */
    private final class Share {
        private final long position;
        private int holders;
        private @Nullable Held lock;

        Share(long position) {
            this.position = position;
        }

        synchronized Held enter() {
            if (holders == 0) {
                lock = await(position, true);
            }
            holders++;
            return this::leave;
        }

        synchronized boolean isHeld() {
            try (Held free = holders > 0 ? null : tryLock(position)) {
                return free == null;
            }
        }

        private synchronized void leave() {
            if (--holders == 0) {
                requireNonNull(lock).close();
            }
        }
    }
}
