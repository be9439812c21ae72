package outbox.runner;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.RawReply;
import outbox.config.StoreConfig;
import outbox.model.Cause;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.policy.Eligibility;
import outbox.store.Store;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Transaction;
import outbox.transport.Transport;
import outbox.util.Clock;
import outbox.util.Durations;

/**
 * The decisions behind {@code send}: one operation, through this process or through the runner that is already there.
 */
public final class ReplyWaiter {
    /**
     * How things stand when the wait is over.
     *
     * @param operation null if it has left the store
     * @param cause why it got no reply, if it is parked without one
     */
    public record Result(
            @Nullable Operation operation,
            RawReply reply,
            Cause cause,
            @Nullable Blocker blocker) {}

    private static final long POLL_NANOS = 10_000_000;

    /**
     * How long a call waits for a destination that is down, or for its turn. With the JVM's start, that is under 5 s.
     */
    private static final Duration PATIENCE = Duration.ofMillis(3500);

    private final Store store;
    private final StoreConfig config;
    private final Clock clock;
    private final long id;
    private final Duration deadline;
    private volatile boolean stopped;
    private boolean over;
    private volatile @Nullable Dispatcher dispatcher;

    public ReplyWaiter(Store store, StoreConfig config, Clock clock, long id, Duration maxTime) {
        this.store = store;
        this.config = config;
        this.clock = clock;
        this.id = id;
        deadline = clock.uptime().plus(maxTime);
    }

    /**
     * Clears the way, as {@code run --now} would for the operation's lane and those that it waits for. Says whether the
     * destination is known to be down.
     */
    public boolean begin() {
        return store.write(transaction -> {
            Prospect prospect = prospect(transaction);
            List<Operation> path = prospect.path();
            if (!path.isEmpty() && !store.hasRunner()) {
                transaction.waits().repair(clock.now());
            }
            prospect.liftBackoffs();
            for (Operation operation : path) {
                if (config.of(operation.lane().kind()).batching() != null) {
                    transaction.changeLog().noteFlush();
                }
            }
            return isDown(transaction);
        });
    }

    /** The run that would deliver it, for as long as a runner can be expected to get to it; null once none can. */
    public @Nullable Plan step() {
        if (stopped || clock.hasReached(deadline)) {
            return null;
        }
        return store.read(transaction -> target(transaction)
                        .filter(operation -> blocker(transaction, operation)
                                .map(this::passes)
                                .orElse(true))
                        .filter(operation -> !isBehindAnUpload(transaction, operation)))
                .map(target -> new Plan(
                        Plan.Mode.ONCE,
                        Set.of(),
                        target,
                        Long.MAX_VALUE,
                        Plan.PARALLEL,
                        deadline.minus(clock.uptime())))
                .orElse(null);
    }

    /** Steps in real time, and becomes the runner if there is none. */
    public void await(Supplier<Transport> transports, RandomGenerator random, Consumer<Event> listener) {
        if (begin()) {
            CompletableFuture.delayedExecutor(PATIENCE.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
                    .execute(this::stopIfStillDown);
        }
        try {
            stepUntilOver(transports, random, listener);
        } finally {
            endWait();
        }
    }

    private void stepUntilOver(Supplier<Transport> transports, RandomGenerator random, Consumer<Event> listener) {
        Duration servedAt = clock.uptime();
        // Looking first keeps a failure by the other runner from being tried again here.
        for (Plan plan = step(); plan != null; plan = step()) {
            Operation target = requireNonNull(plan.target());
            try (Store.RunnerLock lock = store.becomeRunnerForCall()) {
                if (lock != null) {
                    runOwn(new Runner(store, () -> config, plan, clock, random, listener), transports.get());
                    Operation next = store.read(this::target).orElse(null);
                    if (next == null) {
                        return;
                    }
                    if (next.id() == target.id()) {
                        store.auditIfDue();
                        return;
                    }
                    begin();
                    servedAt = clock.uptime();
                } else if (store.read(transaction -> isBeingServed(transaction, target))) {
                    servedAt = clock.uptime();
                } else if (clock.hasReached(servedAt.plus(PATIENCE))) {
                    // The other runner is busy with other kinds, or is not meant for this one.
                    return;
                }
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
    }

    private void runOwn(Runner runner, Transport transport) {
        Dispatcher own = new Dispatcher(runner, transport, store.folder());
        dispatcher = own;
        if (stopped) {
            own.stop();
        }
        own.run();
    }

    /** The store may be closed once the wait is over, so the timer must not read it any more. */
    private synchronized void endWait() {
        over = true;
    }

    private synchronized void stopIfStillDown() {
        if (!over && store.read(this::isDown)) {
            stop();
        }
    }

    private boolean isDown(Transaction transaction) {
        return prospect(transaction).isDown();
    }

    private boolean isBeingServed(Transaction transaction, Operation target) {
        Eligibility.Cause cause =
                blocker(transaction, target).map(Blocker::cause).orElse(null);
        return cause == Eligibility.Cause.LEASE || cause == Eligibility.Cause.RATE;
    }

    private boolean isBehindAnUpload(Transaction transaction, Operation target) {
        Duration left = deadline.minus(clock.uptime());
        Duration time = isDown(transaction) ? Durations.shorter(left, PATIENCE) : left;
        return prospect(transaction).isBehindAnUpload(target, time);
    }

    public void stop() {
        stopped = true;
        Optional.ofNullable(dispatcher).ifPresent(Dispatcher::stop);
    }

    /** {@code replyFile} is where the operation asked for its reply. */
    public Result result(ScratchFile replyFile) {
        return store.read(transaction -> transaction
                .operations()
                .find(id)
                .map(operation -> new Result(
                        operation,
                        transaction.receipts().collect(operation, replyFile),
                        cause(transaction, operation),
                        blocker(transaction, operation)
                                .filter(found -> found.cause() != Eligibility.Cause.LEASE || !store.hasRunner())
                                .orElse(null)))
                .orElse(new Result(null, RawReply.NONE, Cause.OTHER, null)));
    }

    /** The cause counts only where the failure itself parked the operation, and not a rule such as its ttl. */
    private static Cause cause(Transaction transaction, Operation operation) {
        Reason reason = operation.delivery().parkedReason();
        boolean parkedByFailure = reason == Reason.EXHAUSTED || reason == Reason.REJECTED;
        return parkedByFailure ? transaction.receipts().cause(operation) : Cause.OTHER;
    }

    private Prospect prospect(Transaction transaction) {
        return new Prospect(transaction, config, clock.now(), id);
    }

    private Optional<Operation> target(Transaction transaction) {
        return prospect(transaction).target();
    }

    private Optional<Blocker> blocker(Transaction transaction, Operation operation) {
        return prospect(transaction).blocker(operation);
    }

    /** Whether it ends by itself, and is no sign that the operation cannot be delivered now. */
    private boolean passes(Blocker blocker) {
        if (blocker.cause() == Eligibility.Cause.WHEN) {
            // The refusal may be old, and this call can ask again. A runner that is at work does so itself.
            return !store.hasRunner();
        }
        return blocker.cause() == Eligibility.Cause.LEASE
                || blocker.cause() == Eligibility.Cause.RATE
                || (blocker.until() != null && !blocker.until().isAfter(clock.now()));
    }
}
