package outbox.source;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.log.Log;
import outbox.model.Event;
import outbox.transport.Transport;
import outbox.util.Failure;
import outbox.util.Threads;

/** Looks at all the sources of one run, and keeps the log's list of their faults true. */
public final class Collector implements AutoCloseable {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    /** Lets deliveries make room for more than one line before the next look. */
    private static final Duration AFTER_DELIVERY = Duration.ofMillis(50);

    private static final Duration LAST_COMMIT = Duration.ofSeconds(5);

    private final List<Source> sources;
    private final Set<Source> inUse = new HashSet<>();
    private final Log log;
    private final boolean seesAllKinds;
    private final Consumer<Event> listener;
    private final Semaphore wakeUps = new Semaphore(0);

    /** The lasting faults by source; null until the first look. A fault from an earlier run has a null value. */
    private @Nullable Map<String, Event.@Nullable Fault> faults;

    private volatile boolean lacksRoom;
    private volatile boolean closed;
    private volatile @Nullable Thread thread;

    public Collector(List<Source> sources, SourceContext context, Consumer<Event> listener) {
        this.sources = sources;
        this.listener = listener;
        log = new Log(context.store(), context.clock());
        seesAllKinds = context.plan().kinds().isEmpty();
    }

    public boolean isNeededBy(StoreConfig config) {
        for (Source source : sources) {
            if (source.isUsedBy(config)) {
                return true;
            }
        }
        return false;
    }

    /** Stores all that is ready and fits, unless time is up first. Says whether something waits for room. */
    public boolean collect(Supplier<StoreConfig> config, BooleanSupplier timeIsUp) {
        Look look;
        do {
            look = lookAtAll(config.get());
        } while (look.hasMore() && !closed && !timeIsUp.getAsBoolean());
        return lacksRoom;
    }

    /** For a resident runner: goes on collecting on a thread of its own, until it is closed. */
    public void keepCollecting(Supplier<StoreConfig> config) {
        thread = Threads.start("collector", () -> {
            while (!closed) {
                collectOrReport(config);
                rest();
            }
        });
    }

    /** See {@link Source#attending}. */
    public Transport attending(Transport transport, Supplier<StoreConfig> config) {
        Transport attended = transport;
        for (Source source : sources) {
            attended = source.attending(attended, config);
        }
        return attended;
    }

    /** Takes the runner's events. */
    public void hear(Event event) {
        for (Source source : sources) {
            source.hear(event);
        }
        if (event instanceof Event.Delivered && lacksRoom && wakeUps.availablePermits() == 0) {
            wakeUps.release();
        }
    }

    /** A commit that has begun gets a moment to end. */
    @Override
    public void close() {
        closed = true;
        wakeUps.release();
        sources.forEach(Source::close);
        Thread running = thread;
        try {
            if (running != null) {
                running.join(LAST_COMMIT.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private Look lookAtAll(StoreConfig config) {
        Look all = Look.NOTHING;
        boolean sawAll = true;
        for (Source source : sources) {
            try {
                all = all.and(lookAt(source, config));
            } catch (Failure e) {
                // A store that takes nothing new, as on a full disk, must still be drained.
                listener.accept(new Event.Hindered(e));
                all = all.and(Look.NO_ROOM);
                sawAll = false;
            }
        }
        lacksRoom = all.lacksRoom();
        if (!closed) {
            record(all.faults(), sawAll);
        }
        return all;
    }

    /** A source that the config has stopped using gets one more look, in which it lets go of what it holds. */
    private Look lookAt(Source source, StoreConfig config) {
        boolean wasInUse = inUse.remove(source);
        boolean isInUse = source.isUsedBy(config);
        if (isInUse) {
            inUse.add(source);
        }
        return !closed && (wasInUse || isInUse) ? source.look(config) : Look.NOTHING;
    }

    private void collectOrReport(Supplier<StoreConfig> config) {
        try {
            collect(config, () -> false);
        } catch (RuntimeException | OutOfMemoryError e) {
            // Nobody would see this thread die, and the data would stay at its source for ever.
            listener.accept(new Event.Hindered(new Failure(Failure.Type.STORE, "cannot collect: " + e)));
        }
    }

    /** Unless the look {@code sawAll}, a fault that it did not find may still be there. */
    private void record(List<Event.Fault> found, boolean sawAll) {
        if (faults == null) {
            faults = new HashMap<>();
            for (String source : seesAllKinds ? log.faultySources() : List.<String>of()) {
                faults.put(source, null);
            }
        }
        Map<String, Event.@Nullable Fault> lasting = new HashMap<>();
        for (Event.Fault fault : found) {
            lasting.put(fault.source(), fault);
            if (!fault.equals(faults.remove(fault.source()))) {
                log.record(fault);
            }
        }
        if (sawAll) {
            faults.keySet().forEach(source -> log.record(new Event.FaultCleared(source)));
        } else {
            lasting.putAll(faults);
        }
        faults = lasting;
    }

    private void rest() {
        try {
            if (wakeUps.tryAcquire(LOOK_EVERY.toMillis(), TimeUnit.MILLISECONDS) && !closed) {
                Thread.sleep(AFTER_DELIVERY.toMillis());
            }
        } catch (InterruptedException e) {
            closed = true;
        }
    }
}
