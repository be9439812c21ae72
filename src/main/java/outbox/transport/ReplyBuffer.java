package outbox.transport;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import outbox.body.Body;
import outbox.body.ReplySink;

/** Keeps the start of a reply in memory, and passes all of it on to the callers who wait for it. */
public final class ReplyBuffer implements AutoCloseable {
    private record Caller(ReplySink sink, OutputStream out) {}

    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private final List<Caller> callers = new ArrayList<>();
    private final int limit;
    private boolean cut;
    private boolean overflowed;

    /** {@code limit} is how many bytes it keeps. */
    public ReplyBuffer(List<ReplySink> sinks, String facts, String head, int limit) {
        this.limit = limit;
        for (ReplySink sink : sinks) {
            try {
                callers.add(new Caller(sink, sink.begin(facts, head)));
            } catch (IOException gone) {
                // It has stopped waiting.
            }
        }
    }

    /** Says whether all so far has found a place. */
    public synchronized boolean add(byte[] bytes, int count) {
        int room = limit - start.size();
        overflowed |= count > room;
        start.write(bytes, 0, Math.min(count, room));
        cut |= count > room && (callers.isEmpty() || !callers.stream().allMatch(caller -> caller.sink.takesMore()));
        try {
            for (Caller caller : callers) {
                caller.out.write(bytes, 0, cut ? 0 : count);
            }
        } catch (IOException full) {
            cut = true;
        }
        return !cut;
    }

    public int limit() {
        return limit;
    }

    public synchronized boolean isCut() {
        return cut;
    }

    /** Whether more came than {@link #start} holds. */
    public synchronized boolean hasOverflowed() {
        return overflowed;
    }

    public synchronized Body start() {
        return start.size() == 0 ? Body.EMPTY : Body.of(start.toByteArray());
    }

    @Override
    public synchronized void close() {
        for (Caller caller : callers) {
            try {
                caller.out.close();
            } catch (IOException e) {
                cut = true;
            }
        }
        callers.clear();
    }
}
