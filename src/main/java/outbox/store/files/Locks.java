package outbox.store.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * The store's locks, as bytes of one file. They die with the process. The system also drops them all when the process
 * closes any handle on that file, so a process shares one instance per store.
 */
public final class Locks {
    static final String FILE = "outbox.lock";

    private static final int ELECTION = 0;
    private static final int RUNNING = 1;
    private static final int TRANSACTIONS = 2;
    private static final Map<Object, Locks> OPEN = new HashMap<>();

    /** A lock that is held until closed. */
    public interface Held extends AutoCloseable {
        @Override
        void close() throws IOException;
    }

    private final Object identity;
    private final Path file;
    private final FileChannel channel;
    private final ReentrantReadWriteLock threads = new ReentrantReadWriteLock();
    private int users;
    private int transactions;
    private @Nullable FileLock transactionLock;
    private boolean running;

    private Locks(Object identity, Path file, FileChannel channel) {
        this.identity = identity;
        this.file = file;
        this.channel = channel;
    }

    public static Locks open(Folder folder) throws IOException {
        synchronized (OPEN) {
            Path file = folder.resolve(FILE);
            Locks locks = OPEN.get(identity(file));
            if (locks == null) {
                FileChannel channel = folder.open(FILE);
                locks = new Locks(identity(file), file, channel);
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
        return identity.equals(identity(file));
    }

    /** Held around every transaction, to keep salvage out. */
    public Held shared() throws IOException {
        threads.readLock().lock();
        boolean entered = false;
        try {
            enter();
            entered = true;
        } finally {
            if (!entered) {
                threads.readLock().unlock();
            }
        }
        return () -> {
            try {
                leave();
            } finally {
                threads.readLock().unlock();
            }
        };
    }

    /** Held while the database file is created or replaced. */
    public Held exclusive() throws IOException {
        threads.writeLock().lock();
        FileLock taken = null;
        try {
            taken = channel.lock(TRANSACTIONS, 1, false);
        } finally {
            if (taken == null) {
                threads.writeLock().unlock();
            }
        }
        FileLock lock = taken;
        return () -> {
            try {
                lock.release();
            } finally {
                threads.writeLock().unlock();
            }
        };
    }

    /**
     * Becomes the store's one runner, or returns null if there is one. The election has a byte to itself, so that a
     * command that only looks for a runner is never taken for one.
     */
    public synchronized @Nullable Held asRunner() throws IOException {
        FileLock elected = running ? null : channel.tryLock(ELECTION, 1, false);
        if (elected == null) {
            return null;
        }
        FileLock lock = channel.lock(RUNNING, 1, false);
        running = true;
        return () -> {
            synchronized (this) {
                running = false;
                lock.release();
                elected.release();
            }
        };
    }

    public synchronized boolean hasRunner() throws IOException {
        if (running) {
            return true;
        }
        try (FileLock lock = channel.tryLock(RUNNING, 1, true)) {
            return lock == null;
        }
    }

    private synchronized void enter() throws IOException {
        if (transactions == 0) {
            transactionLock = channel.lock(TRANSACTIONS, 1, true);
        }
        transactions++;
    }

    private synchronized void leave() throws IOException {
        if (--transactions == 0) {
            requireNonNull(transactionLock).release();
        }
    }

    private static Object identity(Path file) throws IOException {
        BasicFileAttributes attributes = Folder.attributes(file);
        return attributes == null ? "" : attributes.fileKey();
    }
}
