package outbox.transport.wire;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Counts the bytes that one attempt moves through its sockets, in both directions and with TLS. */
public final class Meter {
    /** Connections are pooled, so bytes belong to the attempt of whichever thread moves them. */
    private static final ThreadLocal<@Nullable Meter> OF_THREAD = new ThreadLocal<>();

    private final AtomicLong bytes = new AtomicLong();
    final @Nullable Pace pace;

    /** {@code pace} is the one that the attempt shares with others; null for none. */
    public Meter(@Nullable Pace pace) {
        this.pace = pace;
    }

    public long bytes() {
        return bytes.get();
    }

    void takeThread() {
        OF_THREAD.set(this);
    }

    static Socket socket() {
        return new Socket(Proxy.NO_PROXY) {
            @Override
            public InputStream getInputStream() throws IOException {
                return new FilterInputStream(super.getInputStream()) {
                    @Override
                    public int read(byte[] into, int offset, int length) throws IOException {
                        return count(in.read(into, offset, length));
                    }
                };
            }

            @Override
            public OutputStream getOutputStream() throws IOException {
                return new FilterOutputStream(super.getOutputStream()) {
                    @Override
                    public void write(byte[] from, int offset, int length) throws IOException {
                        out.write(from, offset, length);
                        count(length);
                    }
                };
            }
        };
    }

    private static int count(int moved) {
        Meter meter = OF_THREAD.get();
        if (meter != null && moved > 0) {
            meter.bytes.addAndGet(moved);
        }
        return moved;
    }
}
