package outbox.store.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;

/**
 * A file that lasts only as long as its maker wants it, unless it becomes a stored body. It is in the store because the
 * temp folder may be memory. Its number is also a lock, by which others tell it from the leavings of a killed process.
 */
public final class ScratchFile implements Body, AutoCloseable {
    private static final String PREFIX = "scratch-";

    private final Folder folder;
    private final Locks locks;
    private final long number = ThreadLocalRandom.current().nextLong(1L << 32, 1L << 62);
    private final Locks.Held lock;
    private final FileChannel channel;
    private String name = PREFIX + number;
    private boolean synced;
    private boolean kept;

    private @Nullable Long checksum;

    public ScratchFile(Folder folder) throws IOException {
        this(folder, null);
    }

    private ScratchFile(Folder folder, @Nullable Path linked) throws IOException {
        this.folder = folder;
        folder.create();
        locks = Locks.open(folder);
        lock = requireNonNull(locks.tryLock(number));
        try {
            channel = linked == null
                    ? folder.open(name)
                    : FileChannel.open(Files.createLink(folder.resolve(name), linked));
        } catch (IOException e) {
            unlock();
            throw e;
        }
        folder.scratchFiles.add(this);
    }

    /**
     * A second name for {@code source}, which costs no copy. Null where there can be none, as on another file system.
     */
    public static @Nullable ScratchFile linkTo(SourceFile source, Folder folder) throws IOException {
        folder.create();
        // A killed process may have left such a name.
        sweep(folder);
        try {
            return source.mayBeLinkedInto(folder) ? new ScratchFile(folder, source.path()) : null;
        } catch (FileSystemException e) {
            return null;
        }
    }

    /** Deletes what killed processes left. */
    public static void sweep(Folder folder) throws IOException {
        for (String name : folder.namesStartingWith(PREFIX)) {
            long number = parseNumber(name.substring(PREFIX.length()));
            if (number != 0 && !isHeld(folder, number)) {
                folder.delete(name);
            }
        }
    }

    /** Whether its maker still lives and wants it. Once that is false it stays so, as no number is used twice. */
    static boolean isHeld(Folder folder, long number) throws IOException {
        Locks locks = Locks.open(folder);
        try (Locks.Held free = locks.tryLock(number)) {
            return free == null;
        } finally {
            locks.close();
        }
    }

    /** Zero if no scratch file can have had it. */
    static long parseNumber(String digits) {
        return digits.matches("[1-8]?\\d{10,18}") ? Long.parseLong(digits) : 0;
    }

    public static Path path(Folder folder, long number) {
        return folder.resolve(PREFIX + number);
    }

    public long number() {
        return number;
    }

    public OutputStream out() {
        return Channels.newOutputStream(channel);
    }

    @Override
    public long length() {
        return folder.size(name);
    }

    @Override
    public InputStream open() {
        return new FileBody(folder.resolve(name), 0).open();
    }

    /** After a write that failed halfway. */
    void truncate(long length) throws IOException {
        channel.truncate(length);
    }

    /** Once all is written. */
    @Override
    public long checksum() {
        if (checksum == null) {
            checksum = Body.super.checksum();
        }
        return checksum;
    }

    /** Once it is a stored body. One that was linked has its user's mode until then. */
    public void makePrivate() {
        try {
            if (kept) {
                Files.setPosixFilePermissions(folder.resolve(name), PosixFilePermissions.fromString("rw-------"));
            }
        } catch (IOException delivered) {
            // A runner was quicker.
        }
    }

    /** Once all is written. */
    public void sync() throws IOException {
        if (!synced) {
            channel.force(true);
            synced = true;
        }
    }

    /** False once a commit has named it. */
    boolean isScratch() {
        return !kept;
    }

    void moveTo(String other) throws IOException {
        sync();
        folder.rename(name, other);
        name = other;
    }

    void keep() {
        kept = true;
    }

    @Override
    public synchronized void close() {
        if (folder.scratchFiles.remove(this)) {
            try (channel) {
                if (!kept) {
                    folder.delete(name);
                }
                unlock();
            } catch (IOException e) {
                // A later sweep takes it.
            }
        }
    }

    private void unlock() throws IOException {
        lock.close();
        locks.close();
    }
}
