package outbox.source;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.log.Log;
import outbox.model.Event;
import outbox.transport.Transport;
import outbox.util.Failure;
import outbox.util.Threads;

/** Looks at all the sources of one run, and raises their faults. Input that is held up is a fault too. */
public final class Collector implements AutoCloseable {
    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    /** Lets deliveries make room for more than one line before the next look. */
    private static final Duration AFTER_DELIVERY = Duration.ofMillis(50);

    private static final Duration LAST_COMMIT = Duration.ofSeconds(5);

    private final List<Source> sources;
    private final Set<Source> inUse = new HashSet<>();
    private final Faults faults;
    private final HoldWatch holdWatch;
    private final boolean isResident;
    private final Consumer<Event> listener;
    private final Semaphore wakeUps = new Semaphore(0);

    private Look last = Look.NOTHING;

    private volatile boolean lacksRoom;
    private volatile boolean closed;
    private volatile @Nullable Thread thread;

    public Collector(List<Source> sources, SourceContext context, Consumer<Event> listener) {
        this.sources = sources;
        this.listener = listener;
        faults = new Faults(new Log(context.store(), context.clock()), context.plan(), listener);
        holdWatch = new HoldWatch(context.store(), context.clock());
        isResident = context.plan().isResident();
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

    /** Whether an operation has been delivered or parked since the last look, so that another may find room. */
    public boolean mayFindRoom() {
        return holdWatch.hasAnyMovedSinceLook();
    }

    /** Whether the last look left input at a source, or could not tell. */
    public boolean hasLeftInput() {
        return lacksRoom || last.hasMore();
    }

    /** For a run that ends, once it has sent what it could: raises and returns the faults of input that is held up. */
    public List<Event.Fault> reviewHolds() {
        List<Event.Fault> held = faultsOfHolds(holdWatch::isStuckAtEnd);
        held.forEach(faults::raise);
        return held;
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
        if (event instanceof Event.Delivered delivered) {
            holdWatch.noteMove(delivered.operation().lane().kind());
        } else if (event instanceof Event.Parked parked) {
            holdWatch.noteMove(parked.operation().lane().kind());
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

                sawAll = false;
            }
        }
        last = all;
        lacksRoom = all.lacksRoom() || !sawAll;
        if (!closed) {
            holdWatch.noteLook(all.holds());
            record(sawAll);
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
    private void record(boolean sawAll) {
        List<Event.Fault> found = new ArrayList<>(last.faults());
        found.addAll(faultsOfHolds(hold -> isResident && holdWatch.hasLasted(hold)));
        found.forEach(faults::raise);
        if (sawAll) {
            // A source that has more to store may be held up again at the next look.
            faults.clearAllBut(found, source -> last.hasMore() && Hold.isSourceOfAHold(source));
        }
    }

    /** A hold that has become a fault stays one until it ends, so that it is told once. */
    private List<Event.Fault> faultsOfHolds(Predicate<Hold> isStuck) {
        return last.holds().stream()
                .filter(hold -> faults.has(hold.source()) || isStuck.test(hold))
                .map(holdWatch::faultOf)
                .toList();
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
