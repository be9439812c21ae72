package outbox.intake.socket;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.intake.EnqueueResult;
import outbox.intake.Intake;
import outbox.store.files.Folder;
import outbox.util.Failure;

/** Takes operations over HTTP on a Unix socket. Only the store's runner may open it. */
public final class SocketServer implements AutoCloseable {

    private final Path path;
    private final Listener listener;

    /**
     * Starts listening.
     *
     * @param onStored told of each new operation, once it is durable
     * @param patience how long a client may take over a request, beside a second for each megabyte
     */
    public SocketServer(
            SocketPlace place,
            Intake intake,
            Supplier<StoreConfig> config,
            Consumer<EnqueueResult.Stored> onStored,
            Duration patience) {
        path = place.path();
        SocketHandler handler = new SocketHandler(new Reception(intake), config, onStored, place.group() != null);
        try {
            listener = new Listener(place.bind(), handler, patience);
            if (place.equals(SocketPlace.in(intake.folder()))) {
                Folder.adopt(path);
            }
        } catch (IOException e) {
            throw new Failure(Failure.Type.STORE, "cannot listen on " + path + ": " + Failure.cause(e));
        }
        listener.start();
    }

    @Override
    public void close() {
        stop();
    }

    /** Stops taking requests. One that is being stored gets a moment to be acknowledged. */
    public void stop() {
        try {
            Files.deleteIfExists(path);
        } catch (IOException e) {
            throw new Failure(Failure.Type.STORE, "cannot remove " + path + ": " + Failure.cause(e));
        } finally {
            listener.stop();
        }
    }
}
