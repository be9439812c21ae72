package outbox.late;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import outbox.body.Body;

/**
 * Reads InfluxDB's line protocol in constant memory, and finds the lines that have no timestamp. A line is
 *
 * <pre>measurement[,tag=value...] field=value[,field=value...] [timestamp]</pre>
 *
 * <p>Where InfluxDB takes a malformed line by accident, this refuses it, since a timestamp could change how it is read.
 */
final class LineProtocol implements Closeable {
    /** The body is not line protocol. */
    static final class Malformed extends IOException {
        private static final long serialVersionUID = 1;

        Malformed(long offset) {
            super("not line protocol at byte " + offset);
        }
    }

    static final long NO_MORE = -1;

    private static final int END = -1;
    private static final Set<String> BOOLEANS =
            Set.of("t", "T", "true", "True", "TRUE", "f", "F", "false", "False", "FALSE");

    private static final long FNV_BASIS = 0xcbf29ce484222325L;
    private static final long FNV_PRIME = 0x100000001b3L;

    /** The {@link Readings} of the line that was read last. */
    private final List<Long> readingsOfLine = new ArrayList<>();

    private final InputStream in;
    private final byte[] buffer;
    private int position;
    private int limit;

    /** How many bytes have been taken. */
    private long offset;
    /** Of the bytes that have been taken since it was last set. */
    private long hash;

    LineProtocol(Body body) {
        in = body.open();
        buffer = new byte[(int) Math.min(body.length() + 1, 1 << 13)];
    }

    /** Zero for a body that is not line protocol throughout. The undated lines are added to {@code readings}. */
    static long countUndated(Body body, Readings readings) {
        try (LineProtocol lines = new LineProtocol(body)) {
            long count = 0;
            while (lines.nextUndated() != NO_MORE) {
                count++;
                readings.addAll(lines.readingsOfLine);
            }
            return count;
        } catch (Malformed other) {
            return 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where the fields end in the next line that has no timestamp, or {@link #NO_MORE}. */
    long nextUndated() throws IOException {
        while (peek() != END) {
            skipAny(" \t");
            if (peek() == '#') {
                comment();
            }
            if (isAtLineEnd()) {
                lineEnd();
                continue;
            }
            fields(series());
            long endOfFields = offset;
            boolean dated = timestamp();
            lineEnd();
            if (!dated) {
                return endOfFields;
            }
        }
        return NO_MORE;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private void comment() throws IOException {
        while (peek() != '\n' && peek() != END) {
            take();
        }
    }

    /** Returns a hash of it, which the order of the tags does not change. */
    private long series() throws IOException {
        hash = FNV_BASIS;
        name(/* endsAtEquals= */ false);
        long series = hash;
        while (accept(',')) {
            hash = FNV_BASIS;
            name(/* endsAtEquals= */ true);
            expect('=');
            name(/* endsAtEquals= */ true);
            series += scramble(hash);
        }
        expect(' ');
        skipAny(" \t");
        return series;
    }

    /** FNV's hashes of similar names lie close together, so that {@code a=1,b=2} could add up to {@code a=2,b=1}. */
    private static long scramble(long value) {
        long spread = value * FNV_BASIS;
        return (spread ^ (spread >>> 32)) * FNV_BASIS;
    }

    /** A measurement, or a tag's key or value. Any delimiter after a backslash is escaped, even after two. */
    private void name(boolean endsAtEquals) throws IOException {
        long start = offset;
        boolean escaped = false;
        while (escaped || !isAtEndOfName(endsAtEquals)) {
            escaped = takeWithinLine() == '\\';
        }
        require(offset > start);
    }

    private void fields(long series) throws IOException {
        readingsOfLine.clear();
        do {
            hash = scramble(series);
            fieldKey();
            if (readingsOfLine.size() < Readings.MOST) {
                readingsOfLine.add(hash);
            }
            expect('=');
            if (accept('"')) {
                restOfString();
            } else if (Character.isLetter(peek())) {
                truthValue();
            } else {
                number();
            }
        } while (accept(','));
    }

    private void fieldKey() throws IOException {
        long start = offset;
        while (!isAtEndOfName(/* endsAtEquals= */ true)) {
            if (takeWithinLine() == '\\') {
                takeWithinLine();
            }
        }
        require(offset > start);
    }

    /** A string may span lines. */
    private void restOfString() throws IOException {
        while (!accept('"')) {
            if (take() == '\\') {
                take();
            }
        }
        // InfluxDB 1 takes a CR here for a part of the string, and would refuse it after a timestamp.
        require(peek() != '\r');
    }

    /** Says whether there is one. */
    private boolean timestamp() throws IOException {
        if (!accept(' ')) {
            return false;
        }
        skipAny(" ");
        if (isAtLineEnd()) {
            return false;
        }
        accept('-');
        require(digits());
        skipAny(" ");
        return true;
    }

    private void truthValue() throws IOException {
        StringBuilder word = new StringBuilder();
        while (Character.isLetter(peek()) && word.length() < "false".length()) {
            word.append((char) take());
        }
        require(BOOLEANS.contains(word.toString()));
    }

    /** A float, or an integer, which ends in "i" or, if it is unsigned, in "u". */
    private void number() throws IOException {
        boolean negative = accept('-');
        boolean hasWhole = digits();
        if (hasWhole && (accept('i') || (!negative && accept('u')))) {
            return;
        }
        boolean hasFraction = accept('.') && digits();
        require(hasWhole || hasFraction);
        if (accept('e') || accept('E')) {
            if (!accept('-')) {
                accept('+');
            }
            require(digits());
        }
    }

    /** Says whether there were any. */
    private boolean digits() throws IOException {
        long start = offset;
        while (peek() >= '0' && peek() <= '9') {
            take();
        }
        return offset > start;
    }

    private boolean isAtEndOfName(boolean endsAtEquals) throws IOException {
        int next = peek();
        return next == ',' || next == ' ' || (endsAtEquals && next == '=');
    }

    private boolean isAtLineEnd() throws IOException {
        int next = peek();
        return next == '\n' || next == '\r' || next == END;
    }

    private void lineEnd() throws IOException {
        accept('\r');
        require(accept('\n') || peek() == END);
    }

    private void skipAny(String blanks) throws IOException {
        while (blanks.indexOf(peek()) >= 0) {
            take();
        }
    }

    private void expect(char wanted) throws IOException {
        require(accept(wanted));
    }

    private boolean accept(char wanted) throws IOException {
        if (peek() != wanted) {
            return false;
        }
        take();
        return true;
    }

    private int takeWithinLine() throws IOException {
        require(peek() != '\n');
        return take();
    }

    private int take() throws IOException {
        int next = peek();
        require(next != END);
        position++;
        offset++;
        hash = (hash ^ next) * FNV_PRIME;
        return next;
    }

    private int peek() throws IOException {
        return position < limit ? buffer[position] & 0xff : refill();
    }

    private int refill() throws IOException {
        position = 0;
        limit = in.readNBytes(buffer, 0, buffer.length);
        return limit > 0 ? buffer[0] & 0xff : END;
    }

    private void require(boolean condition) throws Malformed {
        if (!condition) {
            throw new Malformed(offset);
        }
    }
}
