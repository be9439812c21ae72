package outbox.intake;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.store.files.Folder;
import outbox.store.files.Spool;
import outbox.util.Limits;

/** Cuts a stream into lines of bytes. A BOM, CRLF, blank lines and a missing last newline make no difference. */
final class LineReader {
    /** @param spool holds the body of a line that spanned reads; close it once the line is stored */
    record Line(long number, Body body, @Nullable Spool spool) {}

    private final InputStream in;
    private final Folder folder;
    private final byte[] buffer = new byte[1 << 16];
    private @Nullable Spool partial;

    private byte lastOfPartial;
    private long number;
    private boolean ended;

    LineReader(InputStream in, Folder folder) {
        this.in = in;
        this.folder = folder;
    }

    boolean ended() {
        return ended;
    }

    /** The number of the line being read. */
    long current() {
        return number + 1;
    }

    /** Whether {@link #read} would return without waiting. */
    boolean ready() throws IOException {
        return in.available() > 0;
    }

    /** Waits for more input once, and returns the lines that it completes. */
    List<Line> read() throws IOException {
        List<Line> lines = new ArrayList<>();
        int count = in.read(buffer);
        if (count < 0) {
            ended = true;
            if (partial != null) {
                complete(0, 0, lines);
            }
            return lines;
        }
        int start = 0;
        for (int i = 0; i < count; i++) {
            if (buffer[i] == '\n') {
                complete(start, i, lines);
                start = i + 1;
            }
        }
        if (start < count) {
            append(start, count);
        }
        return lines;
    }

    private void append(int from, int to) {
        if (partial == null) {
            partial = new Spool(folder);
        }
        partial.write(buffer, from, to - from);
        lastOfPartial = to > from ? buffer[to - 1] : lastOfPartial;
    }

    private void complete(int from, int to, List<Line> lines) throws IOException {
        Spool spool = partial;
        Body body;
        if (spool == null) {
            body = Body.of(Arrays.copyOfRange(buffer, from, to > from && buffer[to - 1] == '\r' ? to - 1 : to));
        } else {
            append(from, to);
            partial = null;
            body = lastOfPartial == '\r' ? spool.body().slice(0, spool.length() - 1) : spool.body();
        }
        // Not only on the first line: files that were joined with cat have one each.
        body = Text.withoutBom(body);
        if (body.length() > Limits.BODY_BYTES) {
            throw Limits.bodyTooLarge();
        }
        number++;
        if (!isBlank(body)) {
            lines.add(new Line(number, body, spool));
        } else if (spool != null) {
            spool.close();
        }
    }

    private static boolean isBlank(Body body) throws IOException {
        try (InputStream bytes = body.open()) {
            int next = bytes.read();
            while (next == ' ' || next == '\t' || next == '\r') {
                next = bytes.read();
            }
            return next < 0;
        }
    }
}
