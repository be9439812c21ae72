package outbox.transport;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.IdentityHashMap;
import java.util.List;
import outbox.body.Body;
import outbox.body.ReplyFile;
import outbox.util.Limits;

/** Keeps the start of a reply in memory, and passes all of it on to the callers who wait for it. */
public final class ReplyBuffer implements AutoCloseable {
    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    // A record's own hashCode takes 10 ms to link.
    private final IdentityHashMap<ReplyFile, OutputStream> callers = new IdentityHashMap<>();
    private boolean cut;

    public ReplyBuffer(List<ReplyFile> files, String facts, String head) {
        for (ReplyFile file : files) {
            try {
                callers.put(file, file.begin(facts, head));
            } catch (IOException gone) {
                // It has stopped waiting.
            }
        }
    }

    /** Says whether all so far has found a place. */
    public synchronized boolean add(byte[] bytes, int count) {
        int room = Limits.REPLY_BYTES - start.size();
        start.write(bytes, 0, Math.min(count, room));
        cut |= count > room && (callers.isEmpty() || !callers.keySet().stream().allMatch(ReplyFile::takesMore));
        try {
            for (OutputStream out : callers.values()) {
                out.write(bytes, 0, cut ? 0 : count);
            }
        } catch (IOException full) {
            cut = true;
        }
        return !cut;
    }

    public synchronized boolean isCut() {
        return cut;
    }

    public synchronized Body start() {
        return Body.of(start.toByteArray());
    }

    @Override
    public synchronized void close() {
        for (OutputStream out : callers.values()) {
            try {
                out.close();
            } catch (IOException e) {
                cut = true;
            }
        }
        callers.clear();
    }
}
