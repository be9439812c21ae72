package outbox.store.files;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.util.Failure;
import outbox.util.Limits;

/** Collects a body of unknown size: in memory while it is small, and then in a scratch file. */
public final class BodyCollector extends OutputStream {
    private final Folder folder;
    private final long limit;
    private final Supplier<Failure> refusal;
    private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private @Nullable ScratchFile file;
    private long length;

    private BodyCollector(Folder folder, long limit, Supplier<Failure> refusal) {
        this.folder = folder;
        this.limit = limit;
        this.refusal = refusal;
    }

    public static BodyCollector forBody(Folder folder, long maxSize) {
        return new BodyCollector(folder, maxSize, () -> Limits.pastMaxSize("the store", maxSize));
    }

    /** It has room for a BOM and a CR, which are not part of the line. */
    public static BodyCollector forLine(Folder folder) {
        return new BodyCollector(folder, Limits.LINE_BYTES + 4, Limits::lineTooLong);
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
        memory.write(bytes, offset, count);
        if (length > limit) {
            throw refusal.get();
        }
        if (memory.size() > BodyFiles.INLINE_BYTES) {
            spill();
        }
    }

    /** All that was written. It can be read until the collector is closed. */
    public Body body() {
        return file == null ? Body.of(memory.toByteArray()) : spill();
    }

    /**
     * All that it was given, also in a write that it refused. The stream stays readable whatever becomes of its file.
     */
    public InputStream written() {
        InputStream inMemory = new ByteArrayInputStream(memory.toByteArray());
        return file == null ? inMemory : new SequenceInputStream(file.open(), inMemory);
    }

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }

    private ScratchFile spill() {
        while (true) {
            try {
                if (file == null) {
                    file = new ScratchFile(folder);
                    ScratchFile.sweep(folder);
                }
                write(file);
                return file;
            } catch (IOException e) {
                if (!Folder.isLackOfRoom(e) || !folder.giveWay()) {
                    throw new Failure(
                            Failure.Type.FULL,
                            "cannot hold the body in " + folder.path() + ", which may be full: " + Failure.cause(e)
                                    + ". It was not stored.");
                }
            }
        }
    }

    private void write(ScratchFile to) throws IOException {
        try {
            memory.writeTo(to.out());
            memory.reset();
        } catch (IOException e) {
            to.truncate(length - memory.size());
            throw e;
        }
    }
}
