package outbox.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.util.Failure;

/**
 * Standard output or error. A failed write is remembered rather than thrown, so a closed pipe never undoes any work.
 */
public final class Output extends OutputStream {
    private final OutputStream sink;
    private final int columns;
    private final boolean descriptor;
    private volatile @Nullable IOException failure;

    /** {@code columns} is the terminal's width, or zero where this is no terminal. */
    public Output(OutputStream sink, int columns) {
        this.sink = new BufferedOutputStream(sink, 1 << 15);
        this.columns = columns;
        descriptor = sink instanceof FileOutputStream;
    }

    /** Whether it is the process's own, so that a child process can write to it too. */
    public boolean isDescriptor() {
        return descriptor;
    }

    public boolean isTerminal() {
        return columns > 0;
    }

    public int columns() {
        return columns;
    }

    public boolean isOpen() {
        return failure == null;
    }

    /** Why output was lost, unless that was only because the reader had seen enough. */
    public @Nullable String loss() {
        IOException found = failure;
        return found == null || Failure.cause(found).contains("Broken pipe") ? null : Failure.cause(found);
    }

    /** One line, with control characters escaped. */
    public void line(String text) {
        verbatim(Terminal.escape(text) + "\n");
    }

    /** As {@link #line}, but folded at spaces to fit a terminal, with the later lines indented. */
    public void sentence(String text) {
        for (String line : Terminal.fold(Terminal.escape(text), isTerminal() ? columns : Integer.MAX_VALUE)) {
            verbatim(line + "\n");
        }
    }

    /** For text of our own. */
    public void verbatim(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        write(bytes, 0, bytes.length);
    }

    /** The exact bytes, except that a terminal gets its control characters escaped. */
    public void body(Body body) {
        try (InputStream in = body.open()) {
            body(in);
        } catch (IOException e) {
            throw new Failure(Failure.Type.STORE, Failure.cause(e));
        }
    }

    public void body(InputStream in) throws IOException {
        if (!isTerminal()) {
            in.transferTo(this);
            return;
        }
        BufferedReader reader = new BufferedReader(new InputStreamReader(in, UTF_8));
        for (String text; (text = reader.readLine()) != null; ) {
            line(text);
        }
    }

    @Override
    public void write(int b) {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) {
        try {
            if (failure == null) {
                sink.write(bytes, offset, length);
            }
        } catch (IOException e) {
            failure = e;
        }
    }

    @Override
    public void flush() {
        try {
            if (failure == null) {
                sink.flush();
            }
        } catch (IOException e) {
            failure = e;
        }
    }
}
