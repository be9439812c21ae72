package outbox.intake.socket;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import jdk.net.ExtendedSocketOptions;

/** A Unix socket dressed as the {@link Socket} that HttpCore's server side needs, with a deadline for its client. */
final class ClientSocket extends Socket {
    private static final long NANOS_PER_BYTE = 1000;

    private final SocketChannel channel;
    private final Duration patience;
    private final AtomicLong deadline = new AtomicLong();
    private volatile boolean clientsTurn;
    private volatile long lastHeard;

    ClientSocket(SocketChannel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
        expectClient();
    }

    UserPrincipal user() throws IOException {
        return channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
    }

    /** From now the client is on the clock. */
    void expectClient() {
        lastHeard = System.nanoTime();
        deadline.set(lastHeard + patience.toNanos());
        clientsTurn = true;
    }

    /** Time that we take is not held against the client. */
    void excuseClient() {
        clientsTurn = false;
    }

    void closeIfLate() {
        if (clientsTurn && System.nanoTime() - deadline.get() > 0) {
            cutOff();
        }
    }

    void closeIfSilentFor(Duration time) {
        if (clientsTurn && System.nanoTime() - lastHeard >= time.toNanos()) {
            cutOff();
        }
    }

    /**
     * First reads away a little of what the client is still sending, or it would get a reset in place of the answer.
     */
    @Override
    public synchronized void close() throws IOException {
        try (channel) {
            channel.shutdownOutput();
            ByteBuffer unwanted = ByteBuffer.allocate(1 << 16);
            long left = 4 << 20;
            for (int count; left > 0 && (count = channel.read(unwanted.clear())) >= 0; ) {
                left -= count;
            }
        }
    }

    @Override
    public InputStream getInputStream() {
        return new FilterInputStream(Channels.newInputStream(channel)) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = in.read(bytes, offset, length);
                lastHeard = System.nanoTime();
                deadline.addAndGet(count * NANOS_PER_BYTE);
                return count;
            }
        };
    }

    @Override
    public OutputStream getOutputStream() {
        return Channels.newOutputStream(channel);
    }

    void cutOff() {
        try {
            channel.close();
            // Asking a Socket for its timeout opens a descriptor of its own.
            super.close();
        } catch (IOException e) {
            // There is nothing left to do with it.
        }
    }
}
