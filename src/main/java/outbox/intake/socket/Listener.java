package outbox.intake.socket;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.hc.core5.http.HttpException;
import outbox.util.Threads;

/** Serves HTTP to the local clients of one bound channel, within limits on their number and their time. */
public final class Listener {
    /** How long a client may take over a request or an answer, beside a second for each megabyte. */
    public static final Duration PATIENCE = Duration.ofSeconds(10);

    /** How many clients the system lets wait for a connection of ours to come free. */
    public static final int BACKLOG = 1024;

    static final int CONNECTIONS = 64;

    private static final Duration CLOSE_WAIT = Duration.ofMillis(300);

    /** Is called on several threads at once. */
    @FunctionalInterface
    public interface Handler {
        /** Answers the request, or else throws a {@link Failure}, which the client gets as a {@link Problem}. */
        void handle(ClientRequest request) throws IOException, HttpException;
    }

    private final ServerSocketChannel server;
    private final Handler handler;
    private final Duration patience;
    private final Semaphore slots = new Semaphore(CONNECTIONS);
    private final Set<ClientSocket> clients = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Threads.pool("socket");

    /** Held during an accept, which keeps even a closed channel's port until it returns. */
    private final Object accepting = new Object();

    private volatile boolean crowded;

    public Listener(ServerSocketChannel server, Handler handler, Duration patience) {
        this.server = server;
        this.handler = handler;
        this.patience = patience;
    }

    public void start() {
        threads.execute(this::cutOffSlowClients);
        threads.execute(this::accept);
    }

    /** Stops taking requests, and frees the port. One that has come whole gets a moment to be answered. */
    public void stop() {
        try {
            server.close();
        } catch (IOException e) {
            // It counts as closed all the same.
        }
        synchronized (accepting) {
            clients.forEach(ClientSocket::closeUnlessOwedAnAnswer);
        }
        try {
            if (slots.tryAcquire(CONNECTIONS, CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                slots.release(CONNECTIONS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    boolean isOpen() {
        return server.isOpen();
    }

    /** Whether a client may keep its connection after an answer. */
    boolean keepsConnections() {
        return isOpen() && !crowded;
    }

    private void accept() {
        while (isOpen()) {
            try {
                SocketChannel channel;
                synchronized (accepting) {
                    channel = server.accept();
                }
                takeSlot();
                threads.execute(() -> serve(channel));
            } catch (IOException | InterruptedException closedOrOutOfFiles) {
                LockSupport.parkNanos(10_000_000);
            }
        }
        threads.shutdown();
    }

    /** Further clients wait in the system's backlog, but not behind those who have nothing to say. */
    private void takeSlot() throws InterruptedException {
        crowded = !slots.tryAcquire();
        while (crowded) {
            cutOffTheQuietest();
            crowded = !slots.tryAcquire(20, TimeUnit.MILLISECONDS);
        }
    }

    private void cutOffTheQuietest() {
        clients.stream()
                .max(Comparator.comparingLong(ClientSocket::silence))
                .ifPresent(client -> client.closeIfSilentFor(patience.dividedBy(20)));
    }

    private void serve(SocketChannel channel) {
        ClientSocket client = new ClientSocket(channel, patience);
        clients.add(client);
        try {
            if (channel.getLocalAddress() instanceof InetSocketAddress) {
                // Otherwise the end of an answer waits for the client to acknowledge its start.
                channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            }
            new Conversation(client, this, handler).hold();
        } catch (IOException | HttpException e) {
            // The client left or was too slow. Nothing was acknowledged to it, so it will try again.
        } finally {
            client.cutOff();
            clients.remove(client);
            slots.release();
        }
    }

    private void cutOffSlowClients() {
        while (isOpen() || !clients.isEmpty()) {
            LockSupport.parkNanos(patience.toNanos() / 10);
            clients.forEach(ClientSocket::closeIfLate);
        }
    }
}
