package outbox.store.salvage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;

/**
 * Reads the frames of a WAL in order, and checks each. A frame is one page, after a header with the WAL's salt and a
 * checksum that goes on from the frame before. The layout is that of sqlite.org/fileformat2.html.
 */
final class WalFrames {
    enum Condition {
        GOOD,
        /** One bit is wrong. */
        FLIPPED,
        /** Torn, ruined, or left from before the WAL was last restarted. */
        BAD
    }

    /**
     * @param offset of its page in the file
     * @param pagesAfter the size of the database, if the frame ends a commit; otherwise zero
     * @param hasSalt its header is of this WAL, so its numbers mean something even if the frame is bad
     */
    record Frame(long offset, int page, int pagesAfter, boolean hasSalt, Condition condition) {
        boolean endsCommit() {
            return pagesAfter != 0;
        }
    }

    private static final int HEADER = 32;
    private static final int HEADER_PAGE_SIZE = 8;
    private static final int HEADER_SALT = 16;
    private static final int HEADER_CHECKSUM = 24;

    private static final int FRAME_HEADER = 24;
    private static final int FRAME_SALT = 8;
    private static final int FRAME_CHECKSUM = 16;
    private static final int FRAME = FRAME_HEADER + Pages.SIZE;

    private final FileChannel file;
    private ByteOrder order = ByteOrder.nativeOrder();
    private long salt;
    private long position = HEADER;

    // The checksum of the frame before. Where the two differ, either may be what the next frame goes on from.
    private long lastComputed;
    private long lastStored;

    WalFrames(FileChannel file) {
        this.file = file;
    }

    /** Damage to a single frame could not be told from a tear. */
    boolean hasSeveral() throws IOException {
        return file.size() >= HEADER + 2 * FRAME;
    }

    /** Comes before the frames. Says whether the header is sound. */
    boolean readHeader() {
        ByteBuffer header = Pages.read(file, 0, HEADER);
        // The lowest bit of the magic number says how checksums read the bytes.
        order = (header.getInt(0) & 1) == 1 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        lastComputed = checksum(0, words(header, 0, HEADER_CHECKSUM));
        lastStored = header.getLong(HEADER_CHECKSUM);
        salt = header.getLong(HEADER_SALT);
        if (lastComputed == lastStored && header.getInt(HEADER_PAGE_SIZE) == Pages.SIZE) {
            return true;
        }
        // The second frame lies beyond a page of zeros that took the header.
        order = ByteOrder.nativeOrder();
        salt = Pages.read(file, HEADER + FRAME, FRAME_HEADER).getLong(FRAME_SALT);
        return false;
    }

    boolean hasNext() throws IOException {
        return position + FRAME <= file.size();
    }

    /** Looking for a flipped bit takes a checksum for each bit of the frame. Without it, such a frame is bad. */
    Frame next(boolean lookForFlip) {
        ByteBuffer frame = Pages.read(file, position, FRAME);
        long offset = position + FRAME_HEADER;
        position += FRAME;

        int[] words = coveredWords(frame);
        long stored = frame.getLong(FRAME_CHECKSUM);
        long seed = checksum(lastComputed, words) == stored ? lastComputed : lastStored;
        long computed = checksum(seed, words);
        lastComputed = computed;
        lastStored = stored;

        int wrongBitsOfSalt = Long.bitCount(frame.getLong(FRAME_SALT) ^ salt);
        Condition condition = Condition.BAD;
        if (wrongBitsOfSalt == 0 && computed == stored) {
            condition = Condition.GOOD;
        } else if (lookForFlip && wrongBitsOfSalt <= 1) {
            boolean flipped = Long.bitCount(computed ^ stored) <= 1 || mendOneBit(seed, words, stored);
            condition = flipped ? Condition.FLIPPED : Condition.BAD;
        }
        return new Frame(offset, number(words[0]), number(words[1]), wrongBitsOfSalt == 0, condition);
    }

    /**
     * Whether one flipped bit explains the checksum, as a tear all but never would. It puts that bit right in
     * {@code words}. High bits have look-alikes, so the page is suspected before the frame's own two numbers.
     */
    private static boolean mendOneBit(long seed, int[] words, long wanted) {
        for (int bit = words.length * Integer.SIZE - 1; bit >= 0; bit--) {
            int mask = 1 << (bit % Integer.SIZE);
            words[bit / Integer.SIZE] ^= mask;
            if (checksum(seed, words) == wanted) {
                return true;
            }
            words[bit / Integer.SIZE] ^= mask;
        }
        return false;
    }

    /** What a frame's checksum covers: its page's number, the size after its commit, and the page. */
    private int[] coveredWords(ByteBuffer frame) {
        int[] numbers = words(frame, 0, FRAME_SALT);
        int[] page = words(frame, FRAME_HEADER, Pages.SIZE);
        int[] words = new int[numbers.length + page.length];
        System.arraycopy(numbers, 0, words, 0, numbers.length);
        System.arraycopy(page, 0, words, numbers.length, page.length);
        return words;
    }

    private int[] words(ByteBuffer bytes, int from, int length) {
        int[] words = new int[length / Integer.BYTES];
        bytes.slice(from, length).order(order).asIntBuffer().get(words);
        return words;
    }

    /** Numbers are big-endian, in whichever order the checksum reads them. */
    private int number(int word) {
        return order == ByteOrder.BIG_ENDIAN ? word : Integer.reverseBytes(word);
    }

    private static long checksum(long seed, int[] words) {
        int first = (int) (seed >>> 32);
        int second = (int) seed;
        for (int i = 0; i < words.length; i += 2) {
            first += words[i] + second;
            second += words[i + 1] + first;
        }
        return ((long) first << 32) | Integer.toUnsignedLong(second);
    }
}
