package outbox.store.migration;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * Keeps the processes of earlier releases out of a store while its database is swapped. They would take the gap for an
 * empty store, and acknowledge operations into a file that is about to be replaced.
 *
 * <p>A process can do nothing without the lock file of its format. A directory in that file's place stops those that
 * start, also after we are killed. Those that run already have the file that was set aside, and are held off by its
 * locks. Once they find both their lock file and their database gone they exit, and a supervisor starts ours.
 */
final class OldLocks implements AutoCloseable {
    private static final Duration EXIT_WAIT = Duration.ofSeconds(5);

    private final Folder folder;
    private final List<FileChannel> files = new ArrayList<>();

    OldLocks(Folder folder) {
        this.folder = folder;
    }

    /** No old process can start after this, until {@link #unbar}. */
    void bar() throws IOException {
        for (OldFormat format : Formats.OLD) {
            Path place = folder.resolve(format.lockFile());
            while (!Files.isDirectory(place)) {
                folder.rename(
                        format.lockFile(), prefix(format) + setAside(format).size());
                try {
                    Files.createDirectory(place);
                } catch (FileAlreadyExistsException justStarted) {
                    // That process's file is set aside too.
                }
            }
            // They include those of a migration that was killed or gave up.
            for (String name : setAside(format)) {
                // Where it is our own file, we have its lock already, and closing it would drop all of ours.
                if (!Files.isSameFile(folder.resolve(name), folder.resolve(Locks.FILE))) {
                    files.add(folder.open(name));
                }
            }
        }
        Folder.sync(folder.path());
    }

    /** Waits for the old processes to end their transactions. They can begin no other until this is closed. */
    void holdTransactions() throws IOException {
        if (await(Locks.TRANSACTIONS, Limits.LOCK_WAIT).size() < files.size()) {
            throw new Failure(
                    Failure.Type.STORE,
                    "an older outbox holds the store " + folder.path() + "; stop it, and try again");
        }
    }

    /** An old runner removes the socket as it leaves, which must not be ours by then. */
    void awaitRunner() throws IOException {
        await(Locks.RUNNING, EXIT_WAIT);
    }

    /** Lets old processes start again. The files that were set aside stay, since some may still be in use. */
    void unbar() throws IOException {
        for (OldFormat format : Formats.OLD) {
            if (Files.isDirectory(folder.resolve(format.lockFile()))) {
                folder.delete(format.lockFile());
            }
        }
    }

    /** For a store of the current format, whose number is what turns the old releases away from now on. */
    void retire() throws IOException {
        unbar();
        share(folder);
        for (OldFormat format : Formats.OLD) {
            for (String name : setAside(format)) {
                folder.delete(name);
            }
        }
    }

    /**
     * Makes the old lock files other names for ours. From 0.2.0 on, a process that believes it is alone checks the WAL
     * before it reads the format's number, and could take a commit in progress for damage.
     */
    static void share(Folder folder) {
        for (OldFormat format : Formats.OLD.subList(1, Formats.OLD.size())) {
            try {
                Files.createLink(folder.resolve(format.lockFile()), folder.resolve(Locks.FILE));
            } catch (IOException | UnsupportedOperationException e) {
                // It is there already, or the file system has no links. Our own processes do not need it.
            }
        }
    }

    /** Releases every lock. */
    @Override
    public void close() throws IOException {
        for (FileChannel file : files) {
            file.close();
        }
    }

    /** Takes this byte of each file in turn, until a process holds one for longer than {@code most}. */
    private List<FileLock> await(int position, Duration most) throws IOException {
        long start = System.nanoTime();
        List<FileLock> locks = new ArrayList<>();
        while (locks.size() < files.size()) {
            FileLock lock = files.get(locks.size()).tryLock(position, 1, false);
            if (lock != null) {
                locks.add(lock);
            } else if (System.nanoTime() - start < most.toNanos()) {
                LockSupport.parkNanos(200_000);
            } else {
                break;
            }
        }
        return locks;
    }

    private List<String> setAside(OldFormat format) {
        return folder.namesStartingWith(prefix(format));
    }

    private static String prefix(OldFormat format) {
        return format.setAsideName() + ".lock";
    }
}
