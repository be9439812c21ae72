package outbox.intake.socket;

import static java.util.Objects.requireNonNull;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import jdk.net.ExtendedSocketOptions;

/** A channel dressed as the {@link Socket} that HttpCore's server side needs, with a deadline for its client. */
final class ClientSocket extends Socket {
    private static final long NANOS_PER_BYTE = 1000;

    private enum Phase {
        /** The client is sending a request, against the clock. */
        ASKING,
        /** Time that we take is not held against the client. */
        WAITING,
        /** The client is reading the answer, against the clock. */
        READING,
        /**
         * Between two requests. No clock runs, since a request that crossed with our closing would be lost, and many
         * clients never look whether a kept connection is still open.
         */
        IDLE,
        CUT_OFF
    }

    private final SocketChannel channel;
    private final Duration patience;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.ASKING);
    private final AtomicLong deadline = new AtomicLong();
    private volatile long lastHeard;

    ClientSocket(SocketChannel channel, Duration patience) {
        this.channel = channel;
        this.patience = patience;
        restartClock();
    }

    /** Only a Unix socket knows. */
    UserPrincipal user() throws IOException {
        return channel.getOption(ExtendedSocketOptions.SO_PEERCRED).user();
    }

    /** The start of a request has come. */
    void beginRequest() {
        if (phase.get() == Phase.IDLE) {
            restartClock();
            phase.compareAndSet(Phase.IDLE, Phase.ASKING);
        }
    }

    /** Throws if the client has been cut off, so that nothing is stored that could not be acknowledged. */
    void endRequest() throws IOException {
        if (enter(Phase.WAITING) == Phase.CUT_OFF) {
            throw new ClosedChannelException();
        }
    }

    void beginAnswer() {
        restartClock();
        enter(Phase.READING);
    }

    void endAnswer() {
        lastHeard = System.nanoTime();
        enter(Phase.IDLE);
    }

    /** For how long the client has kept us waiting, in nanoseconds. */
    long silence() {
        Phase now = requireNonNull(phase.get());
        return now == Phase.WAITING || now == Phase.CUT_OFF ? 0 : System.nanoTime() - lastHeard;
    }

    void closeIfLate() {
        Phase now = requireNonNull(phase.get());
        if ((now == Phase.ASKING || now == Phase.READING) && System.nanoTime() - deadline.get() > 0) {
            cutOffIfStill(now);
        }
    }

    void closeIfSilentFor(Duration time) {
        Phase now = requireNonNull(phase.get());
        if (now != Phase.WAITING && silence() >= time.toNanos()) {
            cutOffIfStill(now);
        }
    }

    void closeUnlessOwedAnAnswer() {
        cutOffIfStill(Phase.IDLE);
        cutOffIfStill(Phase.ASKING);
    }

    /**
     * First reads away what the client is still sending, or it would get a reset in place of the answer. The answer's
     * deadline cuts off a client that never stops.
     */
    @Override
    public synchronized void close() throws IOException {
        try (channel) {
            channel.shutdownOutput();
            ByteBuffer unwanted = ByteBuffer.allocate(1 << 16);
            int count;
            do {
                count = channel.read(unwanted.clear());
            } while (count >= 0);
        }
    }

    @Override
    public InputStream getInputStream() {
        return new FilterInputStream(Channels.newInputStream(channel)) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = in.read(bytes, offset, length);
                beginRequest();
                noteProgress(count);
                return count;
            }
        };
    }

    @Override
    public OutputStream getOutputStream() {
        return new FilterOutputStream(Channels.newOutputStream(channel)) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                out.write(bytes, offset, length);
                noteProgress(length);
            }
        };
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

    private Phase enter(Phase next) {
        return phase.updateAndGet(now -> now == Phase.CUT_OFF ? now : next);
    }

    private void cutOffIfStill(Phase seen) {
        if (phase.compareAndSet(seen, Phase.CUT_OFF)) {
            cutOff();
        }
    }

    private void restartClock() {
        lastHeard = System.nanoTime();
        deadline.set(lastHeard + patience.toNanos());
    }

    private void noteProgress(int bytes) {
        lastHeard = System.nanoTime();
        deadline.addAndGet(bytes * NANOS_PER_BYTE);
    }
}
