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
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;

/**
 * Keeps processes of 0.1.0 out of a store while its database is swapped. They would take the gap for an empty store,
 * and acknowledge operations into a file that is about to be replaced.
 *
 * <p>A process of 0.1.0 can do nothing without its lock file. A directory in that file's place stops those that start,
 * also after we are killed. Those that run already have the file that was set aside, and are held off by its locks.
 * Once they find both their lock file and their database gone they exit, and a supervisor starts ours.
 */
final class OldLocks implements AutoCloseable {
    private static final String FILE = "outbox.lock";
    private static final String SET_ASIDE = Migration.OLD + ".lock";

    private final Folder folder;
    private final List<FileChannel> files = new ArrayList<>();

    OldLocks(Folder folder) {
        this.folder = folder;
    }

    /** No process of 0.1.0 can start after this, until {@link #unbar}. */
    void bar() throws IOException {
        Path place = folder.resolve(FILE);
        while (!Files.isDirectory(place)) {
            folder.rename(FILE, SET_ASIDE + folder.namesStartingWith(SET_ASIDE).size());
            try {
                Files.createDirectory(place);
            } catch (FileAlreadyExistsException justStarted) {
                // That process's file is set aside too.
            }
        }
        Folder.sync(folder.path());
        // They include those of a migration that was killed or gave up.
        for (String name : folder.namesStartingWith(SET_ASIDE)) {
            files.add(folder.open(name));
        }
    }

    void unbar() throws IOException {
        if (Files.isDirectory(folder.resolve(FILE))) {
            folder.delete(FILE);
        }
    }

    /** Takes this byte of every file that was set aside. Null if a process holds one for longer than {@code most}. */
    @Nullable
    List<FileLock> await(int position, Duration most) throws IOException {
        long start = System.nanoTime();
        List<FileLock> locks = new ArrayList<>();
        while (locks.size() < files.size()) {
            FileLock lock = files.get(locks.size()).tryLock(position, 1, false);
            if (lock != null) {
                locks.add(lock);
            } else if (System.nanoTime() - start < most.toNanos()) {
                LockSupport.parkNanos(200_000);
            } else {
                return null;
            }
        }
        return locks;
    }

    /** Releases every lock. */
    @Override
    public void close() throws IOException {
        for (FileChannel file : files) {
            file.close();
        }
    }
}
