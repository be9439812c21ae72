package outbox.store.salvage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.HashMap;
import java.util.Map;
import outbox.store.salvage.WalFrames.Condition;
import outbox.store.salvage.WalFrames.Frame;

/**
 * The commits in a WAL, read without SQLite. SQLite ends a WAL in silence at its first bad frame. That is right for a
 * commit that a power cut tore, and loses acknowledged commits after any other damage.
 *
 * <p>A commit is synced before the next begins, so only the last can be torn. Bad frames, which make a <i>hole</i>, are
 * therefore damage exactly if a later commit follows them.
 */
final class Wal {
    enum State {
        /** Its last commit may be torn. */
        SOUND,
        /** One bit is wrong, and every frame is there. */
        FLIPPED,
        /** Frames are missing from a commit that was acknowledged. */
        HOLED
    }

    /** A run of zeros as long as a page spoils two frames, and the checksum that a third begins from. */
    private static final int WIDEST_HOLE = 3;

    /** A commit of fewer pages fits into SQLite's cache, and is written in the order of its pages. */
    private static final int SMALL_COMMIT = 200;

    private static final int NO_HOLE = -1;

    /** By page number, the offset of each page's last version. */
    private final Map<Integer, Long> committed = new HashMap<>();

    private final Map<Integer, Long> uncommitted = new HashMap<>();
    private State state = State.SOUND;
    private int pageCount;

    /** The index of the first bad frame. */
    private int hole = NO_HOLE;

    private boolean previousEndedCommit;
    private int previousPage;

    /** Since the last commit that was taken, a frame has had a page number no higher than the frame before. */
    private boolean pagesWentBack;

    private Wal() {}

    /** No process may be writing to it. */
    static Wal read(FileChannel file) throws IOException {
        Wal wal = new Wal();
        WalFrames frames = new WalFrames(file);
        if (frames.hasSeveral()) {
            wal.follow(frames);
        }
        return wal;
    }

    State state() {
        return state;
    }

    /** The offset of each page's last committed version, by its number. */
    Map<Integer, Long> pages() {
        return committed;
    }

    /** How many pages the database has after the last commit; zero if there is none. */
    int pageCount() {
        return pageCount;
    }

    private void follow(WalFrames frames) throws IOException {
        if (!frames.readHeader()) {
            // A header is synced before any frame follows it, so it is never torn.
            state = State.FLIPPED;
        }
        for (int index = 0; frames.hasNext(); index++) {
            Frame frame = frames.next(/* lookForFlip= */ hole == NO_HOLE);
            if (frame.hasSalt()) {
                pagesWentBack |= frame.page() <= previousPage;
                previousPage = frame.page();
            }
            if (frame.condition() != Condition.BAD) {
                take(frame);
            } else if (hole == NO_HOLE || index < hole + WIDEST_HOLE) {
                skip(frame, index);
            } else {
                // What lies beyond a second hole is left from before the WAL was restarted.
                return;
            }
        }
    }

    private void skip(Frame bad, int index) {
        if (hole == NO_HOLE) {
            hole = index;
        }
        previousEndedCommit = bad.hasSalt() && bad.endsCommit();
    }

    private void take(Frame frame) {
        if (frame.condition() == Condition.FLIPPED) {
            state = State.FLIPPED;
        }
        if (hole != NO_HOLE && isOfALaterCommitThanTheHole(frame)) {
            state = State.HOLED;
        }
        uncommitted.put(frame.page(), frame.offset());
        previousEndedCommit = frame.endsCommit();

        boolean mayBeTorn = hole != NO_HOLE && state == State.SOUND;
        if (frame.endsCommit() && !mayBeTorn) {
            commit(frame);
        }
    }

    /** Where the hole took the mark that ends its commit, the next commit still shows by its page numbers. */
    private boolean isOfALaterCommitThanTheHole(Frame frame) {
        if (previousEndedCommit) {
            return true;
        }
        return frame.endsCommit() && pagesWentBack && uncommitted.size() < SMALL_COMMIT;
    }

    private void commit(Frame last) {
        if (hole != NO_HOLE) {
            state = State.HOLED;
        }
        committed.putAll(uncommitted);
        uncommitted.clear();
        pageCount = last.pagesAfter();
        pagesWentBack = false;
        previousPage = 0;
    }
}
