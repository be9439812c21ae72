package outbox.body;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A stream over blocks that are fetched one at a time. */
public abstract class BlockStream extends InputStream {
    private ByteBuffer block = ByteBuffer.allocate(0);

    private final Closeable source;

    /** Closing the stream closes {@code source}. */
    protected BlockStream(Closeable source) {
        this.source = source;
    }

    @Override
    public final void close() throws IOException {
        source.close();
    }

    /** The next block; an empty one marks the end. */
    protected abstract byte[] next() throws IOException;

    @Override
    public final int read() throws IOException {
        return fill() ? block.get() & 0xff : -1;
    }

    @Override
    public final int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, block.remaining());
        block.get(into, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        if (!block.hasRemaining()) {
            block = ByteBuffer.wrap(next());
        }
        return block.hasRemaining();
    }
}
