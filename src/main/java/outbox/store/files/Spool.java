package outbox.store.files;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.util.Failure;
import outbox.util.Limits;

/** Collects a body of unknown size: in memory while it is small, and then in a scratch file. */
public final class Spool extends OutputStream {
    private final Folder folder;
    private final ByteArrayOutputStream memory = new ByteArrayOutputStream();
    private @Nullable ScratchFile file;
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
        if (memory.size() > BodyFiles.INLINE_BYTES) {
            spill();
        }
    }

    /** All that was written. It can be read until the spool is closed. */
    public Body body() {
        return file == null ? Body.of(memory.toByteArray()) : spill();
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
