package outbox.store.files;

import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import outbox.util.Threads;

/**
 * Rings once when a file in the store changes, so that an idle runner need not keep looking. It is armed only while the
 * runner is quiet, since the runner's own writes would ring it too.
 */
public final class StoreWatcher implements AutoCloseable {
    private final Folder folder;
    private final Runnable ring;
    private @Nullable WatchService service;
    private @Nullable WatchKey key;
    private long armedAt;
    private boolean broken;

    public StoreWatcher(Folder folder, Runnable ring) {
        this.folder = folder;
        this.ring = ring;
    }

    /** Arms it, and says for how long it has been armed without ringing: zero where the system has no watch to give. */
    public synchronized Duration arm() {
        try {
            if (service == null && !broken) {
                WatchService opened = FileSystems.getDefault().newWatchService();
                service = opened;
                Threads.start("watcher", () -> listen(opened));
            }
            if (service != null && !broken && (key == null || !key.isValid())) {
                key = folder.path()
                        .register(service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY);
                armedAt = System.nanoTime();
            }
        } catch (IOException e) {
            broken = true;
        }
        return broken ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - armedAt);
    }

    @Override
    public synchronized void close() {
        try {
            if (service != null) {
                service.close();
            }
        } catch (IOException e) {
            // It goes with the process.
        }
    }

    private void listen(WatchService watching) {
        try {
            while (true) {
                watching.take().cancel();
                ring.run();
            }
        } catch (InterruptedException | ClosedWatchServiceException e) {
            // The run is over.
        }
    }
}
