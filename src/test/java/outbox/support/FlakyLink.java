package outbox.support;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.function.IntToDoubleFunction;

/** Forwards a loopback port, and now and then drops the connection in either direction. */
public final class FlakyLink implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final AtomicLong carried = new AtomicLong();
    private final IntPredicate dropsAt;
    private final AtomicInteger drops = new AtomicInteger();

    /** It drops about one read in twelve. */
    public FlakyLink(int target) throws IOException {
        this(target, sometimes(new Random(1), count -> 1.0 / 12));
    }

    /** It drops at random, once in so many bytes on average. */
    public FlakyLink(int target, long meanBytes) throws IOException {
        this(target, sometimes(new Random(1), count -> (double) count / (double) meanBytes));
    }

    private FlakyLink(int target, IntPredicate dropsAt) throws IOException {
        this.dropsAt = dropsAt;
        Server.background(() -> {
            try {
                while (true) {
                    Socket near = listener.accept();
                    Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
                    AtomicBoolean dropped = new AtomicBoolean();
                    Server.background(() -> forward(near, far, dropped));
                    Server.background(() -> forward(far, near, dropped));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    /** In both directions. */
    public long carried() {
        return carried.get();
    }

    public int port() {
        return listener.getLocalPort();
    }

    public int drops() {
        return drops.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private static IntPredicate sometimes(Random random, IntToDoubleFunction chance) {
        return count -> random.nextDouble() < chance.applyAsDouble(count);
    }

    /** The sockets close one after the other. In between, a server's complaint about the drop must not get through. */
    private void forward(Socket from, Socket to, AtomicBoolean dropped) {
        byte[] buffer = new byte[16 << 10];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0 && !dropped.get(); ) {
                carried.addAndGet(count);
                if (dropsAt.test(count)) {
                    dropped.set(true);
                    drops.incrementAndGet();

                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException closed) {
            // The other direction dropped it.
        }
    }
}
