package outbox.intake;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.body.Utf16;
import outbox.store.files.Folder;
import outbox.store.files.Spool;
import outbox.util.Limits;

/**
 * Cuts a stream into lines of bytes, or into the records of JSON that runs over many. A BOM, the kind of line end,
 * blank lines and a missing last newline make no difference.
 */
final class LineReader {
    /**
     * @param spool holds the body of a line that spanned reads; close it once the line is stored
     * @param flaw why it must not be sent, whatever its bytes may seem to be; null if there is no such reason
     */
    record Line(
            long number,
            Body body,
            @Nullable Spool spool,
            @Nullable String flaw) {}

    private final InputStream in;
    private final Folder folder;
    private final boolean json;
    private final LongConsumer onZeros;
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable Spool partial;
    private @Nullable JsonRecords records;

    /** The last line that was not blank. */
    private @Nullable LineShape previous;

    private boolean previousWasFragment;
    private byte lastByte;
    private long line = 1;
    private long beganOn = 1;
    private boolean ended;

    /** {@code onZeros} is told the number of each line at whose ends NULs are dropped. */
    LineReader(InputStream in, Folder folder, boolean json, LongConsumer onZeros) throws IOException {
        this.in = Utf16.toUtf8(in);
        this.folder = folder;
        this.json = json;
        this.onZeros = onZeros;
    }

    boolean ended() {
        return ended;
    }

    /** The number of the line being read. */
    long current() {
        return beganOn;
    }

    /** Whether {@link #read} would return without waiting. */
    boolean ready() throws IOException {
        return in.available() > 0;
    }

    /** Waits for more input once, and returns the lines that it completes. */
    List<Line> read() throws IOException {
        List<Line> lines = new ArrayList<>();
        int count = in.read(buffer);
        ended = count < 0;
        if (ended && partial != null) {
            complete(0, 0, lines);
        }
        int start = 0;
        for (int i = skipText(0, count); i < count; i = skipText(i + 1, count)) {
            byte b = buffer[i];
            boolean lineEnd = isLineEnd(b);
            if (records == null && lineEnd) {
                complete(start, i, lines);
                start = records == null ? i + 1 : i;
            }
            if (records != null) {
                start = follow(records, start, i, lines);
            }
            line += lineEnd && !(b == '\n' && lastByte == '\r') ? 1 : 0;
            beganOn = start > i ? line : beganOn;
            lastByte = b;
        }
        if (start < count) {
            append(start, count);
        }
        return lines;
    }

    /** Returns where the next line end is, or {@code to}. It skips nothing of JSON that runs over many lines. */
    private int skipText(int from, int to) {
        if (records != null) {
            return from;
        }
        byte[] bytes = buffer;
        int at = from;
        while (at < to && !isLineEnd(bytes[at])) {
            at++;
        }
        if (at > from) {
            lastByte = bytes[at - 1];
        }
        return at;
    }

    private static boolean isLineEnd(byte b) {
        return b == '\n' || b == '\r';
    }

    /** Returns where in the buffer the current record now starts. */
    private int follow(JsonRecords finder, int start, int at, List<Line> lines) {
        JsonRecords.Place place = finder.next(buffer[at]);
        if (place == JsonRecords.Place.BEYOND) {
            complete(start, at, lines);
            beganOn = line;
            return follow(finder, at, at, lines);
        }
        if (place == JsonRecords.Place.LAST) {
            complete(start, at + 1, lines);
        } else if (place == JsonRecords.Place.BETWEEN && buffer[at] == 0 && lastByte != 0) {
            onZeros.accept(line);
        }
        return place == JsonRecords.Place.INSIDE ? start : at + 1;
    }

    private void append(int from, int to) {
        if (partial == null) {
            partial = Spool.forLine(folder);
        }
        partial.write(buffer, from, to - from);
    }

    private void complete(int from, int to, List<Line> lines) {
        Spool spool = partial;
        if (spool != null) {
            append(from, to);
            partial = null;
        }
        Body body = spool == null ? Body.of(Arrays.copyOfRange(buffer, from, to)) : spool.body();
        LineShape shape = LineShape.of(body);
        if (shape.end - shape.start < body.length()) {
            onZeros.accept(beganOn);
            body = body.slice(shape.start, shape.end);
        }
        // Not only on the first line: files that were joined with cat have one each.
        Body text = Text.withoutBom(body);
        shape = text.length() == body.length() ? shape : LineShape.of(text);
        if (text.length() > Limits.LINE_BYTES) {
            throw Limits.lineTooLong();
        }
        if (!shape.isBlank() && !beginsJson(shape)) {
            lines.add(new Line(beganOn, text, spool, flaw(shape)));
        } else if (spool != null) {
            spool.close();
        }
        previous = shape.isBlank() ? previous : shape;
    }

    private boolean beginsJson(LineShape shape) {
        if (!json || previous != null || !shape.isLoneBracket()) {
            return false;
        }
        records = new JsonRecords();
        if (records.next(shape.first) == JsonRecords.Place.INSIDE) {
            partial = Spool.forLine(folder);
            partial.write(shape.first);
        }
        return true;
    }

    private @Nullable String flaw(LineShape shape) {
        if (records != null) {
            return ended && records.isInArray() ? "the input ends within its array" : null;
        }
        // A line of pretty-printed JSON can be a value by itself. One that was only cut off is followed by a whole
        // record.
        previousWasFragment = json
                && previous != null
                && "{[,:".indexOf(previous.last) >= 0
                && (shape.indented || !shape.opens() || previous.last == '[' || previousWasFragment);
        return shape.innerZero
                ? "it has NULs within it, as a power cut or UTF-16 without a BOM leaves"
                : previousWasFragment ? "it goes on from the line before, and is no record by itself" : null;
    }
}
