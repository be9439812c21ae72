package outbox.follow;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Reads a compressed file at any place. It keeps the file's start and the bytes that it unpacked last, so a reader who
 * moves forward, and steps back a little at times, has it unpacked only once.
 */
final class Unpacked implements Closeable {
    /** More than one commit reads. */
    private static final int WINDOW = 1 << 20;

    private final FileChannel channel;
    private final Path path;
    private final byte[] start = new byte[FileBytes.SAMPLE];

    /** A ring, which ends with the byte before {@code reached}. */
    private final byte[] window = new byte[WINDOW];

    private @Nullable InputStream in;
    private long reached;

    Unpacked(FileChannel channel, Path path) {
        this.channel = channel;
        this.path = path;
    }

    /** As {@link FileChannel#read(ByteBuffer, long)}. */
    int read(ByteBuffer into, long at) throws IOException {
        if (at < Math.min(start.length, reached)) {
            return copy(start, (int) at, Math.min(start.length, reached) - at, into);
        }
        if (at < reached - WINDOW) {
            close();
        }
        while (reached <= at) {
            if (!unpackMore()) {
                return -1;
            }
        }
        int index = (int) (at % WINDOW);
        return copy(window, index, Math.min(WINDOW - index, reached - at), into);
    }

    long length() throws IOException {
        boolean more = true;
        while (more) {
            more = unpackMore();
        }
        return reached;
    }

    /** It leaves the channel open, and a later read begins again. */
    @Override
    public void close() throws IOException {
        InputStream old = in;
        in = null;
        reached = 0;
        if (old != null) {
            old.close();
        }
    }

    private boolean unpackMore() throws IOException {
        if (in == null) {
            in = Compression.undo(packed(), path);
        }
        int index = (int) (reached % WINDOW);
        int count = in.read(window, index, Math.min(1 << 16, WINDOW - index));
        if (count < 0) {
            return false;
        }
        if (reached < start.length) {
            System.arraycopy(window, index, start, index, Math.min(count, start.length - index));
        }
        reached += count;
        return true;
    }

    private InputStream packed() throws IOException {
        return new BufferedInputStream(Channels.newInputStream(channel.position(0)), 1 << 16) {
            @Override
            public void close() {}
        };
    }

    private static int copy(byte[] from, int index, long available, ByteBuffer into) {
        int count = (int) Math.min(available, into.remaining());
        into.put(from, index, count);
        return count;
    }
}
