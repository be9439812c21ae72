package outbox.admin;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.ReplySink;
import outbox.model.Checksum;
import outbox.model.Operation;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.files.ScratchFile;

/**
 * What a command has printed for each operation, kept until all are known. However many there are, they take two files
 * in the store and no memory.
 */
final class RewrittenBodies implements AutoCloseable {
    /**
     * The new body of one operation.
     *
     * @param fingerprint of the operation as it was read
     * @param body null if the command printed the old one again
     */
    record Result(long id, long fingerprint, @Nullable Body body) {
        long length() {
            return body == null ? 0 : body.length();
        }
    }

    private static final long UNCHANGED = -1;

    private final Folder folder;
    private final ScratchFile bytes;
    private final ScratchFile index;
    private final DataOutputStream entries;
    private @Nullable DataInputStream reader;
    private long unread;
    private @Nullable IOException diskError;

    /** Where in {@link #bytes} the last output begins. */
    private long start;

    RewrittenBodies(Folder folder) throws IOException {
        this.folder = folder;
        ScratchFile.sweep(folder);
        bytes = new ScratchFile(folder);
        index = new ScratchFile(folder);
        entries = new DataOutputStream(new BufferedOutputStream(index.out()));
    }

    /** It changes with the key, the request, the body and the batch, and not with an attempt. */
    static long fingerprint(Operation operation) {
        Checksum checksum = operation.checksum();
        return checksum.request() << 32
                ^ checksum.body()
                ^ Body.of(operation.sentKey()).checksum() << 16;
    }

    /** For the next output. It fails past {@code most} bytes, and before it would take the queue's last room. */
    OutputStream begin(long most) {
        start = bytes.length();
        OutputStream file = bytes.out();
        return new OutputStream() {
            private long written;

            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] piece, int offset, int length) throws IOException {
                written += length;
                if (written > most) {
                    throw new IOException("it printed more than the store's max_size");
                }
                try {
                    checkRoom(start + written, length);
                    file.write(piece, offset, length);
                } catch (IOException e) {
                    diskError = e;
                    throw e;
                }
            }
        };
    }

    /** Throws what the disk did to an output, which the command only sees as a closed pipe. */
    void checkDisk() throws IOException {
        if (diskError != null) {
            throw diskError;
        }
    }

    /** What has been written since {@link #begin}. */
    Body lastOutput() {
        return new Output(bytes, start, bytes.length() - start);
    }

    /** The results for one operation or batch. Each body must have come from {@link #lastOutput}. */
    void add(List<Result> unit) throws IOException {
        entries.writeInt(unit.size());
        for (Result result : unit) {
            entries.writeLong(result.id);
            entries.writeLong(result.fingerprint);
            entries.writeLong(result.body instanceof Output output ? output.from : UNCHANGED);
            entries.writeLong(result.body == null ? 0 : result.body.length());
        }
        unread++;
    }

    boolean hasNext() {
        return unread > 0;
    }

    /** Once all are added: the units in the order that they came. */
    List<Result> next() throws IOException {
        if (reader == null) {
            entries.flush();
            reader = new DataInputStream(new BufferedInputStream(index.open()));
        }
        List<Result> unit = new ArrayList<>();
        for (int left = reader.readInt(); left > 0; left--) {
            long id = reader.readLong();
            long fingerprint = reader.readLong();
            long from = reader.readLong();
            long length = reader.readLong();
            unit.add(new Result(id, fingerprint, from == UNCHANGED ? null : new Output(bytes, from, length)));
        }
        unread--;
        return unit;
    }

    @Override
    public void close() throws IOException {
        bytes.close();
        index.close();
        if (reader != null) {
            reader.close();
        }
    }

    /** It leaves as much free as the bodies take, since storing them needs that again, up to what a reply leaves. */
    private void checkRoom(long total, int piece) throws IOException {
        long owedToReserve = Reserve.SIZE - folder.size(Reserve.FILE);
        if (folder.freeBytes() - owedToReserve - piece < Math.min(total, ReplySink.LEAST_FREE_BYTES)) {
            throw new IOException("No space left on device");
        }
    }

    private record Output(Body file, long from, long length) implements Body {
        @Override
        public InputStream open() {
            return file.slice(from, from + length).open();
        }
    }
}
