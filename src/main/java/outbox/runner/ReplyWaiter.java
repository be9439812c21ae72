package outbox.runner;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Operation;
import outbox.model.State;
import outbox.store.Receipts;
import outbox.store.Store;
import outbox.store.Transaction;
import outbox.transport.Transport;
import outbox.util.Clock;
import outbox.util.Limits;

/** The wait behind {@code send}: one operation, through this process or through the runner that is already there. */
public final class ReplyWaiter {
    /**
     * How things stand when the wait is over.
     *
     * @param operation null if it has left the store
     */
    public record Result(
            @Nullable Operation operation,
            Receipts.Reply reply,
            @Nullable Blocker outlook) {}

    private static final long POLL_NANOS = 10_000_000;

    private final Store store;
    private final StoreConfig config;
    private final Transport transport;
    private final Clock clock;
    private final RandomGenerator random;
    private volatile boolean stopped;
    private volatile @Nullable Dispatcher dispatcher;

    public ReplyWaiter(Store store, StoreConfig config, Transport transport, Clock clock, RandomGenerator random) {
        this.store = store;
        this.config = config;
        this.transport = transport;
        this.clock = clock;
        this.random = random;
    }

    public Result run(long id, Duration maxTime) {
        Duration deadline = clock.uptime().plus(maxTime);
        Operation target = store.write(transaction -> {
            Operation waiting = transaction
                    .operations()
                    .unfinished(id)
                    .filter(operation -> operation.state() != State.PARKED)
                    .orElse(null);
            if (waiting != null) {
                if (!store.hasRunner()) {
                    transaction.waits().repair(clock.now());
                }
                transaction.waits().liftFor(waiting.lane());
                if (config.of(waiting.lane().kind()).batching() != null) {
                    transaction.switches().wake();
                }
            }
            return waiting;
        });
        boolean waiting = target != null;
        while (target != null && waiting && !stopped && clock.uptime().compareTo(deadline) < 0) {
            // Looking first keeps a failure by the other runner from being tried again here.
            waiting = isUnderWay(target) && !deliverOurselves(target, deadline.minus(clock.uptime()));
            if (waiting) {
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
        Result result = store.write(transaction -> result(transaction, id));
        if (dispatcher != null ? result.reply.body().length() > 0 : !store.hasRunner()) {
            store.tidy();
        }
        return result;
    }

    public void stop() {
        stopped = true;
        Dispatcher running = dispatcher;
        if (running != null) {
            running.stop(Duration.ZERO);
        }
    }

    /** False if another runner lives. */
    private boolean deliverOurselves(Operation target, Duration maxTime) {
        try (Store.RunnerLock lock = store.becomeRunner()) {
            if (lock == null) {
                return false;
            }
            Plan plan = new Plan(Plan.Mode.ONCE, target.lane().kind(), target, Long.MAX_VALUE, 1);
            Dispatcher own = new Dispatcher(store, () -> config, plan, transport, clock, random, event -> {});
            dispatcher = own;
            own.run(maxTime, Duration.ZERO);
            return true;
        }
    }

    /** Whether it is still waiting, and nothing stops a runner from getting to it. */
    private boolean isUnderWay(Operation target) {
        return store.read(transaction -> transaction
                        .operations()
                        .unfinished(target.id())
                        .filter(operation -> operation.state() != State.PARKED)
                        .isPresent()
                && Blocker.of(transaction, config, target.lane(), clock.now())
                        .map(outlook -> outlook.cause() == Blocker.Cause.LEASE
                                || outlook.cause() == Blocker.Cause.RATE
                                || (outlook.until() != null && !outlook.until().isAfter(clock.now())))
                        .orElse(true));
    }

    private Result result(Transaction transaction, long id) {
        Operation operation = transaction.operations().find(id).orElse(null);
        // A repeat of a key finds only what the receipt kept.
        byte[] kept = operation == null ? new byte[0] : transaction.operations().reply(operation);
        Receipts.Reply reply = transaction
                .receipts()
                .collect(id)
                .orElse(new Receipts.Reply(Body.of(kept), kept.length == Limits.KEPT_REPLY_BYTES));
        Blocker outlook = operation == null
                ? null
                : Blocker.of(transaction, config, operation.lane(), clock.now())
                        .filter(found -> found.cause() != Blocker.Cause.LEASE || !store.hasRunner())
                        .orElse(null);
        return new Result(operation, reply, outlook);
    }
}
