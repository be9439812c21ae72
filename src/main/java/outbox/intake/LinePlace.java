package outbox.intake;

/**
 * A place between two lines, from which reading can go on in another process.
 *
 * @param offset in bytes of the input, whatever its encoding
 * @param line the number of the line that comes next
 * @param context what the reader must know of the lines before. It is stored, so its bits keep their meanings.
 */
public record LinePlace(long offset, long line, int context) {
    public static final LinePlace START = new LinePlace(0, 1, 0);

    /** The last sign of the last line that was not blank; zero if there was no such line. */
    static final int LAST_SIGN = 0xff;

    static final int AFTER_FRAGMENT = 1 << 8;
    static final int AFTER_CR = 1 << 9;
    static final int IN_RECORDS = 1 << 10;
    static final int IN_ARRAY = 1 << 11;

    /** Behind bytes that were passed over. Lines are counted from here, and none of them is the file's first. */
    public static LinePlace unread(long offset) {
        return offset == 0 ? START : new LinePlace(offset, 1, '?');
    }

    boolean has(int flag) {
        return (context & flag) != 0;
    }
}
