package outbox.intake;

import java.nio.ByteBuffer;
import outbox.body.Body;

/** What one look over a line's bytes shows. A sign is a byte that is neither NUL, space nor tab. */
final class LineShape {
    // These bound the line without the NULs at its ends.
    long start;
    long end;

    // The first and the last sign.
    byte first;
    byte last;

    boolean indented;
    boolean innerZero;

    /** Where in the line the first sign is, or -1 if there is none. */
    private long firstAt = -1;

    private long lastAt = -1;

    /** How many bytes have been seen. */
    private long position;

    private LineShape() {}

    static LineShape of(Body line) {
        LineShape shape = new LineShape();
        line.scan(shape::see);
        return shape;
    }

    boolean isBlank() {
        return firstAt < 0;
    }

    boolean opens() {
        return first == '{' || first == '[';
    }

    /** Whether its only sign opens an object or an array. */
    boolean isLoneBracket() {
        return opens() && firstAt == lastAt;
    }

    @SuppressWarnings("ByteBufferBackingArray") // Body.scan allows it, and ByteBuffer.get is slow
    private void see(ByteBuffer piece) {
        byte[] bytes = piece.array();
        int limit = piece.limit();
        int from = 0;
        while (from < limit) {
            int to = from;
            while (to < limit && bytes[to] != 0) {
                to++;
            }
            if (to > from) {
                seeRun(bytes, from, to);
            }
            from = to + 1;
        }
        position += limit;
    }

    /** For bytes of the current piece that hold no NUL. Only the ends of such a run matter. */
    private void seeRun(byte[] bytes, int from, int to) {
        if (end == 0) {
            start = position + from;
        } else if (end < position + from) {
            innerZero = true;
        }
        end = position + to;

        while (from < to && isSpace(bytes[from])) {
            from++;
        }
        while (from < to && isSpace(bytes[to - 1])) {
            to--;
        }
        if (from == to) {
            return;
        }
        if (isBlank()) {
            first = bytes[from];
            firstAt = position + from;
            indented = firstAt > start;
        }
        last = bytes[to - 1];
        lastAt = position + to - 1;
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\t';
    }
}
