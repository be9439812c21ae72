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
import outbox.store.files.BodyCollector;
import outbox.store.files.Folder;
import outbox.util.Failure;
import outbox.util.Limits;

/**
 * Cuts a stream into lines of bytes, or into the records of JSON that runs over many. A BOM, the kind of line end,
 * blank lines and a missing last newline make no difference.
 */
final class LineReader implements AutoCloseable {
    /**
     * @param body null if the line is past the limit
     * @param collector holds the body of a line that spanned reads
     * @param flaw why it must not be sent, whatever its bytes may seem to be; null if there is no such reason
     * @param isFirst only blank lines came before it
     */
    record Line(
            long number,
            @Nullable Body body,
            @Nullable BodyCollector collector,
            @Nullable String flaw,
            boolean isFirst,
            LinePlace after) {
        boolean hasNoEnd() {
            return after.line() == number;
        }

        Line withFlaw(String why) {
            return new Line(number, body, collector, why, isFirst, after);
        }

        /** Call it once the line is stored. */
        void release() {
            if (collector != null) {
                collector.close();
            }
        }
    }

    /**
     * @param text UTF-8, or other bytes in which CR and LF end lines
     * @param wasUtf16 the text was converted, and places are to count the bytes that it had before
     * @param isWhole nothing will be added, so its end also ends a line
     */
    record Input(InputStream text, LinePlace from, boolean wasUtf16, boolean isWhole) {
        static Input of(InputStream in) throws IOException {
            return new Input(Utf16.toUtf8(in), LinePlace.START, false, true);
        }
    }

    private final Input input;
    private final Folder folder;
    private final boolean json;
    private final LongConsumer onZeros;
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable BodyCollector partial;
    private @Nullable JsonRecords records;

    /** The line being read is past the limit, and the rest of it is not kept. */
    private boolean tooLong;

    private boolean beganWithZeros;

    /** Of the last line that was not blank; zero before the first. */
    private byte previousSign;

    private boolean previousWasFragment;
    private byte lastByte;
    private long line;
    private long beganOn;
    private boolean ended;
    private LinePlace place;

    /** Where in the input the byte of the buffer at {@code counted} is. */
    private long offset;

    private int counted;

    /** {@code onZeros} is told the number of each line at whose ends NULs are dropped. */
    LineReader(Input input, Folder folder, boolean json, LongConsumer onZeros) {
        this.input = input;
        this.folder = folder;
        this.json = json;
        this.onZeros = onZeros;
        place = input.from();
        offset = place.offset();
        line = place.line();
        beganOn = line;
        previousSign = (byte) (place.context() & LinePlace.LAST_SIGN);
        previousWasFragment = place.has(LinePlace.AFTER_FRAGMENT);
        lastByte = (byte) (place.has(LinePlace.AFTER_CR) ? '\r' : '\n');
        records = place.has(LinePlace.IN_RECORDS) ? new JsonRecords(place.has(LinePlace.IN_ARRAY)) : null;
    }

    boolean ended() {
        return ended;
    }

    /** The number of the line being read. */
    long current() {
        return beganOn;
    }

    /** After all the lines that were returned, and the blank ones behind them. */
    LinePlace place() {
        return place;
    }

    boolean isPastLimit() {
        return tooLong;
    }

    /** Whether {@link #read} would return without waiting. */
    boolean ready() throws IOException {
        return input.text().available() > 0;
    }

    /** Waits for more input once, and returns the lines that it completes. */
    List<Line> read() throws IOException {
        List<Line> lines = new ArrayList<>();
        int count = input.text().read(buffer);
        counted = 0;
        ended = count < 0;
        if (ended) {
            if (input.isWhole() && (partial != null || tooLong || beganWithZeros)) {
                complete(0, 0, 0, lines);
            }
            return lines;
        }
        int start = 0;
        for (int i = skipText(0, count); i < count; i = skipText(i + 1, count)) {
            start = records == null ? endLine(start, i, lines) : follow(records, start, i, lines);
        }
        if (start < count) {
            append(start, count);
        }
        offsetOf(count);
        return lines;
    }

    /** Lets go of a line that has not ended. */
    @Override
    public void close() {
        if (partial != null) {
            partial.close();
            partial = null;
        }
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

    private void pass(byte b) {
        if (isLineEnd(b) && !(b == '\n' && lastByte == '\r')) {
            line++;
        }
        lastByte = b;
    }

    /** Returns where in the buffer the next line starts. */
    private int endLine(int start, int at, List<Line> lines) {
        pass(buffer[at]);
        complete(start, at, at + 1, lines);
        if (records != null && records.next(buffer[at]) == JsonRecords.Place.INSIDE) {
            // The line was the brace that opens the first record.
            return at;
        }
        beganOn = line;
        return at + 1;
    }

    /** Returns where in the buffer the current record now starts. */
    private int follow(JsonRecords finder, int start, int at, List<Line> lines) {
        byte b = buffer[at];
        JsonRecords.Place where = finder.next(b);
        if (where == JsonRecords.Place.BEYOND) {
            complete(start, at, at, lines);
            beganOn = line;
            return follow(finder, at, at, lines);
        }
        if (where == JsonRecords.Place.BETWEEN && b == 0 && lastByte != 0) {
            onZeros.accept(line);
        }
        pass(b);
        if (where == JsonRecords.Place.INSIDE) {
            return start;
        }
        if (where == JsonRecords.Place.LAST) {
            complete(start, at + 1, at + 1, lines);
        } else {
            place = placeAt(at + 1);
        }
        beganOn = line;
        return at + 1;
    }

    /** NULs that begin a line are dropped here, since a hole in a file may be longer than any line. */
    private void append(int from, int to) {
        while (partial == null && !tooLong && from < to && buffer[from] == 0) {
            beganWithZeros = true;
            from++;
        }
        if (tooLong || from == to) {
            return;
        }
        if (partial == null) {
            partial = BodyCollector.forLine(folder);
        }
        try {
            partial.write(buffer, from, to - from);
        } catch (Failure e) {
            if (e.type() != Failure.Type.TOO_LARGE) {
                throw e;
            }
            tooLong = true;
            close();
        }
    }

    /** The line's last bytes are those from {@code from} to {@code to}, and what follows it begins at {@code next}. */
    private void complete(int from, int to, int next, List<Line> lines) {
        if (partial != null) {
            append(from, to);
        }
        BodyCollector collector = partial;
        Body body = collector == null ? Body.of(Arrays.copyOfRange(buffer, from, to)) : collector.body();
        partial = null;
        LineShape shape = LineShape.of(body);
        if (beganWithZeros || shape.end - shape.start < body.length()) {
            beganWithZeros = false;
            onZeros.accept(beganOn);
            body = body.slice(shape.start, shape.end);
        }
        // Not only on the first line: files that were joined with cat have one each.
        Body text = Text.withoutBom(body);
        shape = text.length() == body.length() ? shape : LineShape.of(text);
        boolean isFirst = previousSign == 0;
        if (tooLong || text.length() > Limits.LINE_BYTES) {
            tooLong = false;
            previousSign = '?';
            place = placeAt(next);
            lines.add(new Line(beganOn, null, collector, null, isFirst, place));
            return;
        }
        boolean isRecord = !shape.isBlank() && !beginsJson(shape);
        String flaw = isRecord ? flaw(shape) : null;
        previousSign = shape.isBlank() ? previousSign : shape.last;
        if (partial == null) {
            place = placeAt(next);
        }
        if (isRecord) {
            lines.add(new Line(beganOn, text, collector, flaw, isFirst, place));
        } else if (collector != null) {
            collector.close();
        }
    }

    private LinePlace placeAt(int index) {
        int context = previousSign & LinePlace.LAST_SIGN;
        context |= previousWasFragment ? LinePlace.AFTER_FRAGMENT : 0;
        context |= lastByte == '\r' ? LinePlace.AFTER_CR : 0;
        context |= records != null ? LinePlace.IN_RECORDS : 0;
        context |= records != null && records.isInArray() ? LinePlace.IN_ARRAY : 0;
        return new LinePlace(offsetOf(index), line, context);
    }

    /** Within one read, {@code index} never goes down. */
    private long offsetOf(int index) {
        offset += input.wasUtf16() ? Utf16.lengthOf(buffer, counted, index) : index - counted;
        counted = index;
        return offset;
    }

    private boolean beginsJson(LineShape shape) {
        if (!json || previousSign != 0 || !shape.isLoneBracket()) {
            return false;
        }
        records = new JsonRecords(false);
        if (records.next(shape.first) == JsonRecords.Place.INSIDE) {
            partial = BodyCollector.forLine(folder);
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
                && "{[,:".indexOf(previousSign) >= 0
                && (shape.indented || !shape.opens() || previousSign == '[' || previousWasFragment);
        if (shape.innerZero) {
            return "it has NULs within it, as a power cut or UTF-16 without a BOM leaves";
        }
        return previousWasFragment ? "it goes on from the line before, and is no record by itself" : null;
    }
}
