package outbox.follow;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import outbox.body.BlockStream;
import outbox.body.Body;

/** An open file, whose bytes can be read at any place. Those of a compressed file are the ones that it unpacks to. */
final class FileBytes implements Closeable {
    /** How much of each end goes into a fingerprint. */
    static final int SAMPLE = 4096;

    private final Sighting file;
    private final FileChannel channel;
    private final @Nullable Unpacked unpacked;

    private FileBytes(Sighting file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
        unpacked = file.isCompressed() ? new Unpacked(channel, file.path()) : null;
    }

    /** @throws Moved if the path no longer leads to that file, or the file has been cut */
    static FileBytes open(Sighting file) throws IOException {
        checkIsThere(file);
        FileChannel channel;
        try {
            channel = FileChannel.open(file.path());
        } catch (NoSuchFileException e) {
            throw new Moved();
        }
        try {
            checkIsThere(file);
            return new FileBytes(file, channel);
        } catch (IOException | Moved e) {
            channel.close();
            throw e;
        }
    }

    Sighting file() {
        return file;
    }

    long length() throws IOException {
        return unpacked == null ? channel.size() : unpacked.length();
    }

    /** Fewer than {@code count} only at the end of the file. */
    byte[] read(long from, int count) throws IOException {
        ByteBuffer into = ByteBuffer.allocate(count);
        int got = 0;
        while (into.hasRemaining() && got >= 0) {
            got = readSome(into, from + into.position());
        }
        return into.hasRemaining() ? Arrays.copyOf(into.array(), into.position()) : into.array();
    }

    InputStream stream(long from, long to) {
        return new BlockStream(() -> {}) {
            private long at = from;

            @Override
            protected byte[] next() throws IOException {
                ByteBuffer into = ByteBuffer.allocate((int) Math.max(0, Math.min(1 << 16, to - at)));
                if (into.hasRemaining()) {
                    readSome(into, at);
                }
                at += into.position();
                return Arrays.copyOf(into.array(), into.position());
            }
        };
    }

    /** A hash of the first and the last bytes before {@code position}; empty if the file is shorter than that. */
    OptionalLong fingerprint(long position) throws IOException {
        int count = (int) Math.min(SAMPLE, position);
        byte[] first = read(0, count);
        byte[] last = read(position - count, count);
        if (last.length < count) {
            return OptionalLong.empty();
        }
        return OptionalLong.of(Body.of(first).checksum() << 32 | Body.of(last).checksum());
    }

    /** The length and a hash of the first bytes, up to {@code most}. It is zero for none. */
    long glimpse(long most) throws IOException {
        byte[] first = read(0, (int) Math.min(SAMPLE, most));
        return first.length == 0
                ? 0
                : (long) first.length << 32 | Body.of(first).checksum();
    }

    /** How many NULs the file begins with. */
    long leadingZeros() throws IOException {
        long count = 0;
        for (byte[] block = read(0, SAMPLE); block.length > 0; block = read(count, 1 << 16)) {
            for (byte b : block) {
                if (b != 0) {
                    return count;
                }
                count++;
            }
        }
        return count;
    }

    long lengthWithoutLastZeros() throws IOException {
        for (long end = length(); end > 0; end -= SAMPLE) {
            long start = Math.max(0, end - SAMPLE);
            byte[] block = read(start, (int) (end - start));
            for (int i = block.length - 1; i >= 0; i--) {
                if (block[i] != 0) {
                    return start + i + 1;
                }
            }
        }
        return 0;
    }

    /** Whether the bytes that the bookmark has passed, or else those that it has glimpsed, are here. */
    boolean holds(Bookmark bookmark) throws IOException {
        if (bookmark.position() == 0) {
            return glimpse(bookmark.glimpsed()) == bookmark.fingerprint();
        }
        return fingerprint(bookmark.position()).equals(OptionalLong.of(bookmark.fingerprint()));
    }

    boolean beginsWithAllOf(FileBytes other) throws IOException {
        // The starts come first, since the length of a compressed file costs unpacking all of it.
        byte[] start = other.read(0, SAMPLE);
        return Arrays.equals(start, read(0, start.length)) && beginsLike(other, other.length());
    }

    /** Whether the first {@code count} bytes are the same in both, judged by their fingerprints. */
    boolean beginsLike(FileBytes other, long count) throws IOException {
        return fingerprint(count).equals(other.fingerprint(count));
    }

    /**
     * Just behind the last CR or LF from {@code from} on, with room for its other half in UTF-16; else {@code from}.
     */
    long endOfLines(long from) throws IOException {
        for (long end = file.size(); end > from; end -= SAMPLE) {
            long start = Math.max(from, end - SAMPLE);
            byte[] block = read(start, (int) (end - start));
            for (int i = block.length - 1; i >= 0; i--) {
                if (block[i] == '\n' || block[i] == '\r') {
                    return Math.min(file.size(), start + i + 2);
                }
            }
        }
        return from;
    }

    /** Puts what the writer has written on the disk. */
    void sync() {
        try {
            channel.force(false);
        } catch (IOException unsupported) {
            // Some file systems refuse this of a reader. A power cut may then repeat lines, which beats reading none.
        }
    }

    @Override
    public void close() {
        try (channel) {
            if (unpacked != null) {
                unpacked.close();
            }
        } catch (IOException e) {
            // Nothing was written, so nothing is lost.
        }
    }

    private int readSome(ByteBuffer into, long at) throws IOException {
        return unpacked == null ? channel.read(into, at) : unpacked.read(into, at);
    }

    private static void checkIsThere(Sighting file) throws IOException {
        Stat now = Stat.of(file.path());
        if (now == null || !now.isRegular() || now.inode() != file.inode() || now.size() < file.size()) {
            throw new Moved();
        }
    }
}
