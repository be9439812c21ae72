package outbox.store.files;

import java.io.IOException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.FileSystems;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import org.jspecify.annotations.Nullable;

/**
 * Rings once when a file in the store changes, so that an idle runner need not keep looking. It is armed only while the
 * runner is quiet, since the runner's own writes would ring it too.
 */
public final class StoreWatcher implements AutoCloseable {
    private final Folder folder;
    private final Runnable ring;
    private @Nullable WatchService service;
    private @Nullable WatchKey key;
    private boolean broken;

    public StoreWatcher(Folder folder, Runnable ring) {
        this.folder = folder;
        this.ring = ring;
    }

    /** False if the system has no watch to give, and the caller must go on looking. */
    public synchronized boolean arm() {
        try {
            if (service == null && !broken) {
                WatchService opened = FileSystems.getDefault().newWatchService();
                service = opened;
                Thread thread = new Thread(() -> listen(opened), "doorbell");
                thread.setDaemon(true);
                thread.start();
            }
            if (service != null && !broken && (key == null || !key.isValid())) {
                key = folder.path()
                        .register(service, StandardWatchEventKinds.ENTRY_CREATE, StandardWatchEventKinds.ENTRY_MODIFY);
            }
        } catch (IOException e) {
            broken = true;
        }
        return !broken;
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
