package outbox.intake.socket;

import java.io.IOException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hc.core5.http.HttpException;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.Intake;
import outbox.model.Event;
import outbox.store.files.Folder;
import outbox.util.Failure;
import outbox.util.Threads;

/** Takes operations over HTTP on a Unix socket. Only the store's runner may open it. */
public final class SocketServer implements AutoCloseable {

    static final int CONNECTIONS = 64;

    private static final Duration CLOSE_WAIT = Duration.ofMillis(300);

    private final Path path;

    private final ServerSocketChannel server;
    private final SocketHandler handler;
    private final Duration patience;
    private final Semaphore slots = new Semaphore(CONNECTIONS);
    private final Set<ClientSocket> clients = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Threads.pool("socket");

    /**
     * Starts listening.
     *
     * @param onStored told of each new operation, once it is durable
     * @param onRefused told of each body that had no room even before it was offered to {@code intake}
     * @param patience how long a client may take over a request, beside a second for each MiB
     */
    public SocketServer(
            SocketPlace place,
            Intake intake,
            Supplier<StoreConfig> config,
            Consumer<EnqueueResult.Stored> onStored,
            Consumer<Event.Refused> onRefused,
            Duration patience) {
        this.patience = patience;
        path = place.path();
        handler = new SocketHandler(intake, config, onStored, onRefused, place.group() != null);
        try {
            server = place.bind();
            if (place.equals(SocketPlace.in(intake.folder()))) {
                Folder.adopt(path);
            }
        } catch (IOException e) {
            throw new Failure(Failure.Type.STORE, "cannot listen on " + path + ": " + Failure.cause(e));
        }
        threads.execute(this::cutOffSlowClients);
        threads.execute(this::accept);
    }

    @Override
    public void close() {
        stop();
    }

    /** Stops taking requests. One that is being stored gets a moment to be acknowledged. */
    public void stop() {
        try {
            server.close();
            Files.deleteIfExists(path);
            clients.forEach(client -> client.closeIfSilentFor(Duration.ZERO));
            if (slots.tryAcquire(CONNECTIONS, CLOSE_WAIT.toMillis(), TimeUnit.MILLISECONDS)) {
                slots.release(CONNECTIONS);
            }
        } catch (IOException e) {
            throw new Failure(Failure.Type.STORE, "cannot remove " + path + ": " + Failure.cause(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void accept() {
        while (server.isOpen()) {
            try {
                SocketChannel channel = server.accept();
                // Further clients wait in the system's backlog, but not behind those who have nothing to say.
                while (!slots.tryAcquire(20, TimeUnit.MILLISECONDS)) {
                    clients.forEach(client -> client.closeIfSilentFor(patience.dividedBy(20)));
                }
                ClientSocket client = new ClientSocket(channel, patience);
                clients.add(client);
                threads.execute(() -> serve(client));
            } catch (IOException | InterruptedException closedOrOutOfFiles) {
                LockSupport.parkNanos(10_000_000);
            }
        }
        threads.shutdown();
    }

    private void serve(ClientSocket client) {
        try {
            handler.serve(client);
        } catch (IOException | HttpException e) {
            // The client left or was too slow. Nothing was acknowledged to it, so it will try again.
        } finally {
            client.cutOff();
            clients.remove(client);
            slots.release();
        }
    }

    private void cutOffSlowClients() {
        while (server.isOpen()) {
            LockSupport.parkNanos(patience.toNanos() / 10);
            clients.forEach(ClientSocket::closeIfLate);
        }
    }
}
