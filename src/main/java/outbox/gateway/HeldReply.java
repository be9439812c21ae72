package outbox.gateway;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.body.ReplySink;
import outbox.model.Outcome;
import outbox.store.files.BodyCollector;
import outbox.store.files.Folder;
import outbox.util.Failure;
import outbox.util.Sizes;

/** Holds the reply to one attempt for a program: in memory while it is small. The program may leave at any time. */
final class HeldReply implements ReplySink, AutoCloseable {
    private final Folder folder;
    private final long limit;
    private BodyCollector collector;
    private String facts = "";
    private String head = "";
    private List<String> secrets = List.of();
    private @Nullable Outcome outcome;
    private @Nullable String lackOfRoom;
    private boolean closed;

    HeldReply(Folder folder, long limit) {
        this.folder = folder;
        this.limit = limit;
        collector = BodyCollector.forBody(folder, limit);
    }

    @Override
    public synchronized OutputStream begin(String newFacts, String newHead) throws IOException {
        checkIsWanted();
        collector.close();
        collector = BodyCollector.forBody(folder, limit);
        facts = newFacts;
        head = newHead;
        lackOfRoom = null;
        return new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                write(new byte[] {(byte) b}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
                add(bytes, offset, count);
            }
        };
    }

    @Override
    public ReplySink after(String redirect) {
        return this;
    }

    @Override
    public synchronized boolean takesMore() {
        if (folder.path().toFile().getUsableSpace() <= LEAST_FREE_BYTES) {
            lackOfRoom = "the disk of " + folder.path() + " has under " + Sizes.format(LEAST_FREE_BYTES)
                    + " free; free some space";
            return false;
        }
        return !closed;
    }

    @Override
    public synchronized void noteSecrets(List<String> sent) {
        secrets = List.copyOf(sent);
    }

    synchronized void end(Outcome ended) {
        outcome = ended;
    }

    /** Why the reply could not be held whole; null if room was not the cause. */
    synchronized @Nullable String lackOfRoom() {
        return lackOfRoom;
    }

    /** Null while there has been no attempt. */
    synchronized @Nullable Outcome outcome() {
        return outcome;
    }

    /** Null unless the attempt has ended with a whole reply. It can be read until this is closed. */
    synchronized @Nullable Reply whole() {
        if (outcome == null || head.isEmpty() || outcome.is(Outcome.Mark.CUT)) {
            return null;
        }
        Integer status = outcome.status();
        if (status == null) {
            return null;
        }
        RawReply raw = new RawReply(facts, head, collector.body(), false);
        return new Reply(status, head, raw.body(), raw.fact("url_effective", ""), secrets);
    }

    @Override
    public synchronized void close() {
        closed = true;
        collector.close();
    }

    /** A program that has left must not cut the reply short for the queue, which judges the attempt by it. */
    private synchronized void add(byte[] bytes, int offset, int count) throws IOException {
        try {
            if (!closed) {
                collector.write(bytes, offset, count);
            }
        } catch (Failure noRoom) {
            lackOfRoom = noRoom.sentence();
            throw new IOException(lackOfRoom, noRoom);
        }
    }

    private void checkIsWanted() throws IOException {
        if (closed) {
            throw new IOException("the program has had its answer");
        }
    }
}
