package outbox.late;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.BlockStream;
import outbox.body.Body;
import outbox.body.Text;

/** Line protocol with one timestamp added to each line that has none. The bytes are made as they are read. */
final class DatedBody implements Body {
    private static final int BLOCK_BYTES = 1 << 16;

    private final Body original;
    private final long undatedLines;
    private final byte[] addition;

    private DatedBody(Body original, long undatedLines, byte[] addition) {
        this.original = original;
        this.undatedLines = undatedLines;
        this.addition = addition;
    }

    static Body of(Body body, long undatedLines, long timestamp) {
        Body dated = new DatedBody(body, undatedLines, Text.bytes(" " + timestamp));
        // A small body is made once, rather than for its checksum and again for its row.
        return dated.length() <= BLOCK_BYTES ? Body.of(dated.bytes()) : dated;
    }

    @Override
    public long length() {
        return original.length() + undatedLines * addition.length;
    }

    @Override
    public InputStream open() {
        return new Reader(new LineProtocol(original), original.open());
    }

    /** The parser reads ahead of the copy, in a stream of its own. */
    private final class Reader extends BlockStream {
        private final LineProtocol lines;
        private final InputStream source;
        private long copied;

        /** Where the next addition goes; null if that has yet to be found. */
        private @Nullable Long gap;

        Reader(LineProtocol lines, InputStream source) {
            super(() -> {
                try (source) {
                    lines.close();
                }
            });
            this.lines = lines;
            this.source = new BufferedInputStream(source, (int) Math.min(original.length(), BLOCK_BYTES));
        }

        @Override
        protected byte[] next() throws IOException {
            if (gap == null) {
                gap = lines.nextUndated();
            }
            if (gap == copied) {
                gap = null;
                return addition;
            }
            long end = gap == LineProtocol.NO_MORE ? original.length() : gap;
            byte[] block = source.readNBytes((int) Math.min(end - copied, BLOCK_BYTES));
            copied += block.length;
            return block;
        }
    }
}
