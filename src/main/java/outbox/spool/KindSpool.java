package outbox.spool;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.source.Look;
import outbox.source.SourceContext;
import outbox.util.Failure;

/** One kind's folder, for the length of a run. */
final class KindSpool {
    /** Further faults are summed up in one. */
    static final int MOST_FAULTS = 10;

    private static final long SOONEST_SCAN = 250;

    /** Taking files changes their folder. Listing it again may take only this share of the time: a twentieth. */
    private static final long SCAN_SHARE = 20;

    private static final Duration SWEEP_EVERY = Duration.ofMinutes(10);

    /** What is known of the folder that the path leads to. */
    private record Opened(Path root, Tree tree, Backlog backlog, StoredFiles storedFiles, Mover mover) {}

    private final String kind;
    private final SpoolSetting setting;
    private final SourceContext context;

    /** Null while the path leads to no folder that may be used, and {@link #whyClosed} then says why. */
    private @Nullable Opened opened;

    private String whyClosed = "";
    private boolean hasScanned;
    private long scannedAt;
    private long scanTook;
    private @Nullable Duration nextSweep;

    KindSpool(String kind, SpoolSetting setting, SourceContext context) {
        this.kind = kind;
        this.setting = setting;
        this.context = context;
    }

    SpoolSetting setting() {
        return setting;
    }

    /** A run that ends takes what was there when it began, so that a busy folder cannot keep it from sending. */
    void scan() {
        long start = uptime();
        if (hasScanned && !(context.plan().isResident() && start - scannedAt >= scanGap())) {
            return;
        }
        open();
        if (opened != null) {
            opened.backlog.peekAtSome();
            opened.tree.scan(start);
        }
        hasScanned = true;
        scannedAt = uptime();
        scanTook = scannedAt - start;
    }

    /** In the past if there is nothing to wait for, or other files are ready. */
    long glanceEndsAt() {
        return opened == null || opened.backlog.hasReady() ? Long.MIN_VALUE : opened.backlog.glanceEndsAt();
    }

    Look take(StoreConfig config) {
        if (opened == null) {
            return Look.at(new Event.Fault(setting.path().toString(), kind, whyClosed));
        }
        if (nextSweep == null || context.clock().hasReached(nextSweep)) {
            opened.storedFiles.sweep();
            nextSweep = context.clock().uptime().plus(SWEEP_EVERY);
        }
        opened.backlog.promoteDue();
        return opened.mover.moveSome(config).and(Look.at(faults(opened)));
    }

    private long scanGap() {
        boolean isDraining = opened != null && opened.backlog.hasReady();
        return isDraining ? Math.max(SOONEST_SCAN, scanTook * SCAN_SHARE) : SOONEST_SCAN;
    }

    /** The path may be a link, and may have been pointed elsewhere since the config was read. */
    private void open() {
        try {
            Path root = setting.path().toRealPath();
            if (opened != null && opened.root.equals(root)) {
                return;
            }
            opened = null;
            if (Overlap.between(root, context.store().folder().path())) {
                whyClosed = "it contains the store or lies inside it, so nothing is taken from it";
                return;
            }
            opened = opened(root);
            nextSweep = null;
        } catch (IOException e) {
            opened = null;
            whyClosed = "cannot read the folder: " + Failure.cause(e);
        }
    }

    private Opened opened(Path root) {
        Settling settling =
                new Settling(setting.settle().toMillis(), context.plan().isResident());
        Backlog backlog = new Backlog(settling, context.clock());
        StoredFiles storedFiles = new StoredFiles(context.store(), root);
        Mover mover = new Mover(context, setting.path(), backlog, new Drafts(kind, setting.as(), root), storedFiles);
        return new Opened(root, new Tree(root, kind, backlog::add), backlog, storedFiles, mover);
    }

    private List<Event.Fault> faults(Opened folder) {
        List<Event.Fault> faults = new ArrayList<>();
        folder.tree.faults().limit(MOST_FAULTS + 1).forEach(faults::add);
        folder.backlog.faults(kind).limit(MOST_FAULTS + 1).forEach(faults::add);
        if (faults.size() > MOST_FAULTS) {
            faults.subList(MOST_FAULTS, faults.size()).clear();
            // It has no count, since each new count would be a new entry in the log.
            faults.add(new Event.Fault(
                    folder.root + "/...",
                    kind,
                    "more files stay in their places than the " + MOST_FAULTS + " that are named"));
        }
        return faults;
    }

    private long uptime() {
        return context.clock().uptime().toMillis();
    }
}
