package outbox.runner;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.model.Outcome;
import outbox.store.Store;
import outbox.store.files.StoreWatcher;
import outbox.transport.Transport;
import outbox.util.Clock;
import outbox.util.Failure;

/**
 * Runs a {@link Runner} in real time. The thread that finishes a request takes the next step itself, for every outcome
 * that has arrived: a lone lane never changes thread, and busy lanes share commits.
 */
public final class Dispatcher {
    /** How often it looks for what other processes have done. */
    private static final Duration POLL = Duration.ofMillis(20);

    /** How often, while the doorbell is armed: for what rings none, such as the clock or a linked config. */
    private static final Duration IDLE_POLL = Duration.ofSeconds(1);

    /**
     * A commit that began before the doorbell was armed shows only after its sync, so looking goes on for this long.
     */
    private static final Duration DOZE = Duration.ofSeconds(1);

    private static final Duration RETRY_STORE = Duration.ofSeconds(1);
    private static final Duration TIDY_WHEN_IDLE = Duration.ofMillis(250);
    private static final Duration TIDY_WHEN_BUSY = Duration.ofSeconds(30);

    /** For aborted requests to come back, so that they are recorded rather than left under a lease. */
    private static final Duration LAST_WORD = Duration.ofMillis(500);

    /** The end of a wind-down's grace that is left for requests to finish. */
    private static final Duration LAST_CLAIM = Duration.ofSeconds(2);

    private final Store store;
    private final Supplier<StoreConfig> configs;
    private final Transport transport;
    private final Clock clock;
    private final Consumer<Event> listener;
    private final Runner runner;
    private final boolean resident;
    private final Queue<Claim.Finished> finished = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean inLine = new AtomicBoolean();
    private final ReentrantLock lock = new ReentrantLock(true);
    private final Condition changed = lock.newCondition();
    private final ExecutorService workers = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "lane");
        thread.setDaemon(true);
        return thread;
    });

    // All guarded by the lock. The durations are uptimes.
    private StoreConfig config;
    private @Nullable Duration abortAt;
    private @Nullable Duration untidySince;
    private Duration lastDelivery = Duration.ZERO;
    private Duration storeUsableAt;
    private Duration lastActive;
    private @Nullable Throwable fatal;
    private boolean over;

    public Dispatcher(
            Store store,
            Supplier<StoreConfig> configs,
            Plan plan,
            Transport transport,
            Clock clock,
            RandomGenerator random,
            Consumer<Event> listener) {
        this.store = store;
        this.configs = configs;
        this.transport = transport;
        this.clock = clock;
        this.listener = listener;
        config = configs.get();
        runner = new Runner(store, config, plan, clock, random, this::observe);
        resident = plan.mode() == Plan.Mode.WATCH;
        storeUsableAt = clock.uptime();
        lastActive = clock.uptime();
    }

    /**
     * Returns when the run is over. The caller holds the runner's lock.
     *
     * @param maxTime when to {@link #stop} with {@code grace}; null for never
     */
    public void run(@Nullable Duration maxTime, Duration grace) {
        Duration stopAt = maxTime == null ? null : clock.uptime().plus(maxTime);
        lock.lock();
        try (StoreWatcher doorbell =
                new StoreWatcher(store.folder(), () -> withLock(() -> lastActive = clock.uptime()))) {
            while (supervise()) {
                if (stopAt != null && reached(stopAt)) {
                    stop(grace);
                }
                Duration wait = isQuiet() && doorbell.arm() && reached(lastActive.plus(DOZE)) ? IDLE_POLL : POLL;
                if (stopAt != null && abortAt == null) {
                    wait = shorter(wait, stopAt.minus(clock.uptime()));
                }
                if (!isOver()) {
                    changed.awaitNanos(
                            (reached(storeUsableAt) ? shorter(wait, runner.untilNextStep()) : wait).toNanos());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            over = true;
            lock.unlock();
            workers.shutdown();
            if (!runner.isIdle()) {
                transport.abort();
            }
        }
        // An empty store with free pages was left by a runner that was killed before it could tidy.
        if (untidySince != null
                || store.read(transaction -> transaction.kinds().waiting(null) == 0
                        && transaction.space().freePages() > 0)) {
            store.tidy();
        }
    }

    /**
     * Lets requests in flight finish for {@code grace}, and then ends them. A resident runner first flushes its
     * batches.
     */
    public void stop(Duration grace) {
        withLock(() -> {
            if (abortAt != null) {
                return;
            }
            abortAt = clock.uptime().plus(grace);
            if (resident) {
                runner.windDown();
            } else {
                runner.stopClaiming();
            }
        });
    }

    /** Says that operations were stored through the runner's own connection. */
    public void storeChanged() {
        withLock(runner::storeChanged);
    }

    /** One round of the supervising thread. Says whether the run goes on. */
    private boolean supervise() {
        if (fatal instanceof Error error) {
            throw error;
        }
        if (fatal instanceof RuntimeException exception) {
            throw exception;
        }
        if (isOver()) {
            return false;
        }
        if (abortAt != null && reached(abortAt.minus(LAST_CLAIM))) {
            runner.stopClaiming();
        }
        if (abortAt != null && reached(abortAt)) {
            transport.abort();
        }
        StoreConfig current = configs.get();
        if (!isSame(current, config)) {
            config = current;
            runner.configure(current);
        }
        guarded(() -> {
            if (!finished.isEmpty() || runner.needsStep()) {
                step().forEach(this::start);
            }
            if (untidySince != null
                    && (reached(untidySince.plus(TIDY_WHEN_BUSY))
                            || (runner.isIdle() && reached(lastDelivery.plus(TIDY_WHEN_IDLE))))) {
                untidySince = null;
                store.tidy();
            }
        });
        return true;
    }

    private boolean isQuiet() {
        return runner.isIdle() && abortAt == null && untidySince == null && reached(lastActive.plus(TIDY_WHEN_IDLE));
    }

    private static Duration shorter(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }

    private boolean isOver() {
        return fatal == null && (runner.isDone() || (abortAt != null && reached(abortAt.plus(LAST_WORD))));
    }

    private List<Claim> step() {
        List<Claim.Finished> outcomes = new ArrayList<>();
        for (Claim.Finished next; (next = finished.poll()) != null; ) {
            outcomes.add(next);
        }
        lastActive = clock.uptime();
        return runner.step(outcomes);
    }

    private void start(Claim claim) {
        workers.execute(() -> work(claim));
    }

    private void work(Claim first) {
        try {
            for (Claim claim = first; claim != null; claim = advance()) {
                finished.add(new Claim.Finished(claim, send(claim)));
            }
        } catch (RuntimeException | Error e) {
            withLock(() -> fatal = e);
        }
    }

    private Outcome send(Claim claim) {
        try {
            return transport.send(claim.request());
        } catch (RuntimeException e) {
            // One request that trips a bug, or a store that fails under it, must not stop the other lanes.
            return Outcome.broken("the attempt failed here: "
                    + (e instanceof Failure failure
                            ? failure.sentence()
                            : e.getClass().getSimpleName()));
        }
    }

    /** Returns this thread's next claim, and hands the others out. */
    private @Nullable Claim advance() {
        // One thread in line will take every outcome. If all queued, they would pile up faster than steps release them.
        if (!inLine.compareAndSet(false, true)) {
            return null;
        }
        List<Claim> claims = new ArrayList<>();
        lock.lock();
        try {
            inLine.set(false);
            if (!over && fatal == null && !finished.isEmpty()) {
                guarded(() -> claims.addAll(step()));
            }
            for (int i = 1; i < claims.size(); i++) {
                start(claims.get(i));
            }
            if (runner.isIdle() || runner.untilNextStep().compareTo(POLL) < 0 || fatal != null) {
                changed.signal();
            }
            return claims.isEmpty() ? null : claims.get(0);
        } finally {
            lock.unlock();
        }
    }

    /** A resident runner outlives a store that is full or busy. Any other run ends with it. */
    private void guarded(Runnable work) {
        if (!reached(storeUsableAt)) {
            return;
        }
        try {
            work.run();
        } catch (Failure e) {
            if (!resident || e.type() == Failure.Type.MISSING) {
                fatal = e;
                return;
            }
            storeUsableAt = clock.uptime().plus(RETRY_STORE);
            listener.accept(new Event.Hindered(e));
        }
    }

    private void observe(Event event) {
        if (event instanceof Event.Delivered) {
            lastDelivery = clock.uptime();
            if (untidySince == null) {
                untidySince = lastDelivery;
            }
        }
        listener.accept(event);
    }

    private void withLock(Runnable change) {
        lock.lock();
        try {
            change.run();
            changed.signal();
        } finally {
            lock.unlock();
        }
    }

    private boolean reached(Duration uptime) {
        return clock.uptime().compareTo(uptime) >= 0;
    }

    @SuppressWarnings("ReferenceEquality") // the supplier hands out one instance until the file changes
    private static boolean isSame(StoreConfig a, StoreConfig b) {
        return a == b;
    }
}
