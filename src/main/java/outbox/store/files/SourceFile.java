package outbox.store.files;

import static java.util.Objects.requireNonNull;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import outbox.body.BlockStream;
import outbox.body.Body;
import outbox.util.Failure;

/**
 * What a user's file held when it was named. It is read where it lies, and may grow meanwhile, as a log does. If those
 * first bytes are no longer there, a read fails before it hands out the last of them.
 */
public final class SourceFile implements Body {
    private static final String STAMP = "unix:dev,ino,size,lastModifiedTime";
    private static final int END_BYTES = 4096;

    private final Path path;
    private final Map<String, Object> stamp;

    /** Its last bytes, which tell a file that has grown from one that was cut and then written further than before. */
    private final byte[] end;

    /** Of the first whole read, which each later one must match. */
    private @Nullable Long firstChecksum;

    private SourceFile(Path path, Map<String, Object> stamp, byte[] end) {
        this.path = path;
        this.stamp = stamp;
        this.end = end;
    }

    public static SourceFile of(Path path) throws IOException {
        Map<String, Object> stamp = Files.readAttributes(path, STAMP);
        return new SourceFile(path, stamp, bytesBefore(path, (Long) requireNonNull(stamp.get("size"))));
    }

    public Path path() {
        return path;
    }

    public FileTime modified() {
        return (FileTime) requireNonNull(stamp.get("lastModifiedTime"));
    }

    /**
     * Differs for any other file, and for this one once it is written to. A reboot may renumber devices, so it has
     * none.
     */
    public String identity() {
        Map<String, Object> lasting = new TreeMap<>(stamp);
        lasting.remove("dev");
        return path + " " + lasting;
    }

    @Override
    public long length() {
        return (Long) requireNonNull(stamp.get("size"));
    }

    @Override
    public InputStream open() {
        try {
            return new Reader(new FileInputStream(path.toFile()), this::checkRead);
        } catch (FileNotFoundException e) {
            checkUnchanged();
            throw new UncheckedIOException(e);
        }
    }

    /** For a file that is to be removed, and so may not even have grown. */
    public void checkUnchanged() {
        if (!isUnchanged()) {
            throw changed();
        }
    }

    public boolean isUnchanged() {
        try {
            return stamp.equals(Files.readAttributes(path, STAMP));
        } catch (IOException gone) {
            return false;
        }
    }

    /** A checksum of its first and last bytes, which is cheap for a file of any size. */
    public long sample() throws IOException {
        CRC32C sum = new CRC32C();
        sum.update(bytesBefore(path, Math.min(length(), END_BYTES)));
        sum.update(end);
        return sum.getValue();
    }

    /**
     * Whether the store may have the file itself: nobody can then reach it by another name, or as another user. In a
     * folder that cannot be written, it would keep its name.
     */
    boolean mayBeLinkedInto(Folder folder) throws IOException {
        return Files.getAttribute(path, "unix:nlink").equals(1)
                && Files.isWritable(requireNonNull(path.getParent()))
                && Files.getOwner(path).equals(Files.getOwner(folder.path()));
    }

    private void checkRead(long checksum) {
        if (firstChecksum == null && (isUnchanged() || hasOnlyGrown(checksum))) {
            firstChecksum = checksum;
        }
        if (firstChecksum == null || firstChecksum != checksum) {
            throw changed();
        }
    }

    /** A second read that finds the same bytes shows that the first met no rewrite halfway. */
    private boolean hasOnlyGrown(long checksum) {
        LongConsumer mustMatch = again -> {
            if (again != checksum) {
                throw changed();
            }
        };
        try (InputStream again = new Reader(new FileInputStream(path.toFile()), mustMatch)) {
            again.transferTo(OutputStream.nullOutputStream());
            return Files.getAttribute(path, "unix:ino").equals(stamp.get("ino"))
                    && Arrays.equals(end, bytesBefore(path, length()));
        } catch (IOException gone) {
            return false;
        }
    }

    private static byte[] bytesBefore(Path path, long position) throws IOException {
        int count = (int) Math.min(position, END_BYTES);
        try (SeekableByteChannel file = Files.newByteChannel(path)) {
            return Channels.newInputStream(file.position(position - count)).readNBytes(count);
        }
    }

    private Failure changed() {
        return Failure.data(
                path + " changed while it was being read, so it was not stored; try again once it is whole");
    }

    /** Stops at the length that the file had, and has the checksum approved before it returns the last block. */
    private final class Reader extends BlockStream {
        private final InputStream in;
        private final LongConsumer approval;
        private final CRC32C sum = new CRC32C();
        private long left = length();

        Reader(InputStream in, LongConsumer approval) {
            super(in);
            this.in = in;
            this.approval = approval;
        }

        @Override
        protected byte[] next() throws IOException {
            byte[] block = new byte[(int) Math.min(left, 1 << 16)];
            if (in.readNBytes(block, 0, block.length) < block.length) {
                throw changed();
            }
            sum.update(block);
            left -= block.length;
            if (left == 0) {
                approval.accept(sum.getValue());
            }
            return block;
        }
    }
}
