package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import outbox.config.StoreConfig;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.policy.Eligibility;
import outbox.store.tables.Transaction;

/** How things stand, within one transaction, for an operation whose caller waits for its reply. */
public final class Prospect {
    private static final int MOST_LANES = 100;

    private final Transaction transaction;
    private final StoreConfig config;
    private final Instant now;
    private final long id;

    public Prospect(Transaction transaction, StoreConfig config, Instant now, long id) {
        this.transaction = transaction;
        this.config = config;
        this.now = now;
        this.id = id;
    }

    /** What must be delivered first: the operation, or a parent. Empty once the operation is not waiting. */
    public Optional<Operation> target() {
        return path().stream().reduce((follower, parent) -> parent);
    }

    public Optional<Blocker> blocker(Operation operation) {
        return new Survey(transaction, config, now).blocker(operation.lane());
    }

    /** As {@code run --now} would, for the operation's lane and those that it waits for. */
    public void liftBackoffs() {
        path().forEach(operation -> transaction.waits().liftFor(operation.lane()));
    }

    /** Whether the last that was heard of the destination is silence, or an outage. */
    public boolean isDown() {
        Operation target = target().orElse(null);
        if (target == null) {
            return false;
        }
        LaneState lane = transaction.lanes().of(target.lane());
        DestinationHealth health = transaction.destinations().health(lane.destination());
        if (health.isBackingOff() || health.streak().count() > 1) {
            return true;
        }
        return health.streak().count() == 1
                && waiting(lane.head())
                        .filter(head -> head.delivery().lastStatus() == null)
                        .isPresent();
    }

    /** Whether an older operation of its lane is too large to be sure of within {@code time}. */
    public boolean isBehindAnUpload(Operation target, Duration time) {
        return CallLanes.isBehindAnUpload(transaction, transaction.lanes().of(target.lane()), target.id(), time);
    }

    /**
     * The operation and, for as long as a lane awaits a parent, that parent. Empty once the operation is not waiting.
     */
    List<Operation> path() {
        List<Operation> path = new ArrayList<>();
        for (Optional<Operation> next = waiting(id); next.isPresent() && path.size() < MOST_LANES; ) {
            path.add(next.get());
            next = blocker(next.get())
                    .filter(blocker -> blocker.cause() == Eligibility.Cause.AFTER)
                    .flatMap(blocker -> waiting(blocker.operationId()));
        }
        return path;
    }

    private Optional<Operation> waiting(long wanted) {
        return transaction
                .operations()
                .find(wanted)
                .filter(operation -> operation.state() == State.PENDING || operation.state() == State.IN_FLIGHT);
    }
}
