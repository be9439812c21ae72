package outbox.outside;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import outbox.support.Server;

/** Forwards a loopback port, and now and then drops the connection in either direction. */
final class FlakyLink implements AutoCloseable {
    private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final Random random = new Random(1);
    private final AtomicInteger drops = new AtomicInteger();

    FlakyLink(int target) throws IOException {
        Server.background(() -> {
            try {
                while (true) {
                    Socket near = listener.accept();
                    Socket far = new Socket(InetAddress.getLoopbackAddress(), target);
                    Server.background(() -> forward(near, far));
                    Server.background(() -> forward(far, near));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    int drops() {
        return drops.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void forward(Socket from, Socket to) {
        byte[] buffer = new byte[16 << 10];
        try (from;
                to) {
            to.setTcpNoDelay(true);
            for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                if (random.nextInt(12) == 0) {
                    drops.incrementAndGet();
                    return;
                }
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException dropped) {
            // The other direction dropped it.
        }
    }
}
