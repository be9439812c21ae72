package outbox.store.files;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import outbox.body.BlockStream;
import outbox.body.Body;
import outbox.util.Failure;
import outbox.util.Limits;

/** Collects a body of unknown size: in memory while it is small, and then in a nameless file in the store. */
public final class Spool extends OutputStream {
    private static final int IN_MEMORY = 256 << 10;

    private final Folder folder;
    private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private @Nullable FileChannel file;
    private long length;

    public Spool(Folder folder) {
        this.folder = folder;
    }

    public long length() {
        return length;
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) {
        length += count;
        // Room for a BOM and a CR, which are not part of the body. Intake applies the exact limit.
        if (length > Limits.BODY_BYTES + 4) {
            throw Limits.bodyTooLarge();
        }
        memory.write(bytes, offset, count);
        if (memory.size() > IN_MEMORY) {
            spill();
        }
    }

    /** All that was written. It can be read until the spool is closed. */
    public Body body() {
        if (file == null) {
            return Body.of(memory.toByteArray());
        }
        return new InFile(spill(), length);
    }

    @Override
    public void close() throws IOException {
        if (file != null) {
            file.close();
        }
    }

    private FileChannel spill() {
        try {
            if (file == null) {
                file = folder.scratch();
            }
            memory.writeTo(Channels.newOutputStream(file));
            memory.reset();
            return file;
        } catch (IOException e) {
            throw new Failure(
                    Failure.Type.FULL,
                    "cannot hold the body in " + folder.path() + ", which may be full: " + Failure.cause(e)
                            + ". It was not stored.");
        }
    }

    private record InFile(FileChannel file, long length) implements Body {
        @Override
        public InputStream open() {
            return new BlockStream() {
                private long position;

                @Override
                protected byte[] next() throws IOException {
                    byte[] block = new byte[1 << 16];
                    int count = Math.max(0, file.read(ByteBuffer.wrap(block), position));
                    position += count;
                    return count == block.length ? block : Arrays.copyOf(block, count);
                }
            };
        }
    }
}
