package outbox.runner;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.store.files.FileBody;

/**
 * A body that is too large to be checked before each attempt, and is checked as it leaves instead. If it is damaged or
 * has grown, its last block is never handed out, so no server gets the whole of it. A slice can only be checked for
 * being there.
 */
final class GuardedBody implements Body {
    private final Body stored;
    private final long checksum;
    private volatile boolean damaged;

    GuardedBody(Body stored, long checksum) {
        this.stored = stored;
        this.checksum = checksum;
    }

    boolean isDamaged() {
        return damaged;
    }

    @Override
    public long length() {
        return stored.length();
    }

    @Override
    public InputStream open() {
        return new Reader(0, length());
    }

    @Override
    public Body slice(long from, long to) {
        return new Body() {
            @Override
            public long length() {
                return to - from;
            }

            @Override
            public InputStream open() {
                return new Reader(from, to);
            }
        };
    }

    private final class Reader extends InputStream {
        private final long from;
        private final @Nullable CRC32C sum;
        private long left;
        private @Nullable InputStream in;

        Reader(long from, long to) {
            this.from = from;
            left = to - from;
            sum = left == length() ? new CRC32C() : null;
        }

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            try {
                return left == 0 ? -1 : next(into, offset, (int) Math.min(length, left));
            } catch (IOException | UncheckedIOException e) {
                damaged = true;
                throw new IOException("the stored body is damaged", e);
            }
        }

        @Override
        public void close() throws IOException {
            if (in != null) {
                in.close();
            }
        }

        private int next(byte[] into, int offset, int length) throws IOException {
            if (in == null) {
                in = stored.open();
                in.skipNBytes(from);
            }
            int count = in.read(into, offset, length);
            if (count >= 0 && sum != null) {
                sum.update(into, offset, count);
            }
            left -= count;
            if (count < 0 || (left == 0 && !isIntact())) {
                throw new EOFException();
            }
            return count;
        }

        private boolean isIntact() {
            return !FileBody.hasGrown(stored) && (sum == null || sum.getValue() == checksum);
        }
    }
}
