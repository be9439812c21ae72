package outbox.runner;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
import outbox.model.State;
import outbox.policy.Eligibility;
import outbox.store.Store;
import outbox.store.files.ScratchFile;
import outbox.store.tables.Transaction;
import outbox.transport.Transport;
import outbox.util.Clock;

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
    private static final int MOST_LANES = 100;

    private final Store store;
    private final StoreConfig config;
    private final Clock clock;
    private final long id;
    private final Duration deadline;
    private volatile boolean stopped;
    private volatile @Nullable Dispatcher dispatcher;

    public ReplyWaiter(Store store, StoreConfig config, Clock clock, long id, Duration maxTime) {
        this.store = store;
        this.config = config;
        this.clock = clock;
        this.id = id;
        deadline = clock.uptime().plus(maxTime);
    }

    /** Clears the way, as {@code run --now} would for the operation's lane and those that it waits for. */
    public void begin() {
        store.write(transaction -> {
            path(transaction).forEach(operation -> {
                if (!store.hasRunner()) {
                    transaction.waits().repair(clock.now());
                }
                transaction.waits().liftFor(operation.lane());
                if (config.of(operation.lane().kind()).batching() != null) {
                    transaction.changeLog().noteFlush();
                }
            });
            return true;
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
                                .orElse(true)))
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
        begin();
        // Looking first keeps a failure by the other runner from being tried again here.
        for (Plan plan = step(); plan != null; plan = step()) {
            try (Store.RunnerLock lock = store.becomeRunner()) {
                if (lock != null) {
                    Dispatcher own = new Dispatcher(
                            new Runner(store, () -> config, plan, clock, random, listener),
                            transports.get(),
                            store.folder());
                    dispatcher = own;
                    own.run();
                    Operation next = store.read(this::target).orElse(null);
                    if (next == null) {
                        return;
                    }
                    if (next.id() == requireNonNull(plan.target()).id()) {
                        store.auditIfDue();
                        return;
                    }
                    begin();
                }
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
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

    /**
     * The operation and, for as long as a lane awaits a parent, that parent. Empty once the operation is not waiting.
     */
    private List<Operation> path(Transaction transaction) {
        List<Operation> path = new ArrayList<>();
        for (Optional<Operation> next = waiting(transaction, id); next.isPresent() && path.size() < MOST_LANES; ) {
            path.add(next.get());
            next = blocker(transaction, next.get())
                    .filter(blocker -> blocker.cause() == Eligibility.Cause.AFTER)
                    .flatMap(blocker -> waiting(transaction, blocker.operationId()));
        }
        return path;
    }

    /** What must be delivered first. */
    private Optional<Operation> target(Transaction transaction) {
        return path(transaction).stream().reduce((follower, parent) -> parent);
    }

    private static Optional<Operation> waiting(Transaction transaction, long id) {
        return transaction
                .operations()
                .find(id)
                .filter(operation -> operation.state() == State.PENDING || operation.state() == State.IN_FLIGHT);
    }

    private Optional<Blocker> blocker(Transaction transaction, Operation operation) {
        return new Survey(transaction, config, clock.now()).blocker(operation.lane());
    }

    /** Whether it ends by itself, and is no sign that the operation cannot be delivered now. */
    private boolean passes(Blocker blocker) {
        return blocker.cause() == Eligibility.Cause.LEASE
                || blocker.cause() == Eligibility.Cause.RATE
                || (blocker.until() != null && !blocker.until().isAfter(clock.now()));
    }
}
