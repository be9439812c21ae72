package outbox.store.salvage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * A WAL, read without SQLite, which ends one in silence at its first bad frame. That is right for a commit that a power
 * cut tore, and loses acknowledged commits after any other damage. The layout is that of sqlite.org/fileformat2.html.
 */
public final class Wal {
    public enum State {
        /** Its last commit may be torn. */
        SOUND,
        /** One bit is wrong, and every frame is there. */
        FLIPPED,
        HOLED
    }

    private static final int HEADER = 32;
    private static final int FRAME_HEADER = 24;
    private static final int FRAME = FRAME_HEADER + Pages.SIZE;

    /** A run of zeros as long as a page spoils two frames, and the checksum that a third begins from. */
    private static final int WIDEST_HOLE = 3;

    /** A commit of fewer pages fits into SQLite's cache. */
    private static final int NEVER_SPILLS = 200;

    /** The offset of each page's last committed version. */
    final Map<Integer, Long> pages = new HashMap<>();

    /** How many pages the database has after the last commit; zero if there is none. */
    int pageCount;

    private final FileChannel file;
    private ByteOrder order = ByteOrder.nativeOrder();
    private State state = State.SOUND;

    Wal(FileChannel file) throws IOException {
        this.file = file;
        if (file.size() >= HEADER + 2 * FRAME) {
            read();
        }
    }

    /** No process may be writing to it. */
    public static State check(Path path) throws IOException {
        try (FileChannel channel = FileChannel.open(path)) {
            return new Wal(channel).state;
        }
    }

    State state() {
        return state;
    }

    private void read() throws IOException {
        ByteBuffer header = Pages.read(file, 0, HEADER);
        order = (header.getInt(0) & 1) == 1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        long computed = sum(0, words(header, 0, 24));
        long stored = header.getLong(24);
        long salt = header.getLong(16);
        if (computed != stored || header.getInt(8) != Pages.SIZE) {
            // A header is synced before any frame follows it, so it is never torn.
            state = State.FLIPPED;
            order = ByteOrder.nativeOrder();
            salt = Pages.read(file, HEADER + FRAME, FRAME_HEADER).getLong(8);
        }

        Map<Integer, Long> uncommitted = new HashMap<>();
        long hole = -1;
        boolean afterCommit = false;
        boolean descends = false;
        int lastPage = 0;
        for (long at = HEADER; at + FRAME <= file.size(); at += FRAME) {
            ByteBuffer frame = Pages.read(file, at, FRAME);
            int[] words = words(frame);
            int saltErrors = Long.bitCount(frame.getLong(8) ^ salt);
            long seed = sum(computed, words) == frame.getLong(16) ? computed : stored;
            computed = sum(seed, words);
            stored = frame.getLong(16);
            boolean good = saltErrors == 0 && computed == stored;
            if (!good
                    && saltErrors <= 1
                    && hole < 0
                    && (Long.bitCount(computed ^ stored) <= 1 || mend(seed, words, stored))) {
                state = State.FLIPPED;
                good = true;
            }
            if (saltErrors == 0) {
                descends |= frame.getInt(0) <= lastPage;
                lastPage = frame.getInt(0);
            }
            if (!good) {
                hole = hole < 0 ? at : hole;
                // What lies beyond a second hole is left from before.
                if (at >= hole + WIDEST_HOLE * FRAME) {
                    return;
                }
                afterCommit = saltErrors == 0 && frame.getInt(4) != 0;
                continue;
            }
            // A commit is synced before the next begins, so a hole in it is no tear. Where the hole took the mark that
            // ends
            // it, the next still shows, since a small commit writes its pages in ascending order.
            if (hole >= 0 && (afterCommit || (descends && words[1] != 0 && uncommitted.size() < NEVER_SPILLS))) {
                state = State.HOLED;
            }
            uncommitted.put(inOrder(words[0]), at + FRAME_HEADER);
            afterCommit = words[1] != 0;
            if (afterCommit && (hole < 0 || state != State.SOUND)) {
                state = hole < 0 ? state : State.HOLED;
                pages.putAll(uncommitted);
                uncommitted.clear();
                descends = false;
                lastPage = 0;
                pageCount = inOrder(words[1]);
            }
        }
    }

    /**
     * Whether one flipped bit explains the checksum, as a tear all but never would. It puts that bit right in
     * {@code words}. High bits have look-alikes, so the page is suspected before the frame's own two numbers.
     */
    private static boolean mend(long seed, int[] words, long wanted) {
        for (int bit = words.length * 32 - 1; bit >= 0; bit--) {
            words[bit / 32] ^= 1 << bit;
            if (sum(seed, words) == wanted) {
                return true;
            }
            words[bit / 32] ^= 1 << bit;
        }
        return false;
    }

    /** What a frame's checksum covers: its page's number, the size after its commit, and the page. */
    private int[] words(ByteBuffer frame) {
        int[] words = words(frame, FRAME_HEADER - 8, FRAME);
        System.arraycopy(words(frame, 0, 8), 0, words, 0, 2);
        return words;
    }

    private int[] words(ByteBuffer bytes, int from, int to) {
        int[] words = new int[(to - from) / 4];
        bytes.slice(from, to - from).order(order).asIntBuffer().get(words);
        return words;
    }

    private int inOrder(int word) {
        return order == ByteOrder.BIG_ENDIAN ? word : Integer.reverseBytes(word);
    }

    private static long sum(long seed, int[] words) {
        int first = (int) (seed >>> 32);
        int second = (int) seed;
        for (int i = 0; i < words.length; i += 2) {
            first += words[i] + second;
            second += words[i + 1] + first;
        }
        return ((long) first << 32) | Integer.toUnsignedLong(second);
    }
}
