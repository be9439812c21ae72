package outbox.runner;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Action;
import outbox.model.Deadline;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Route;
import outbox.policy.Transition;
import outbox.store.Store;
import outbox.store.tables.Transaction;
import outbox.util.Clock;

/**
 * What was taken back of the claims of runners that died, and what was not.
 *
 * @param left how many are still under a lease
 * @param nextExpiry the first of those leases to end
 */
public record LeaseReclaim(
        long reclaimed, long left, @Nullable Instant nextExpiry, List<Event> events) {
    /**
     * For {@code outbox recover}. Empty while a runner lives: its claims are its own.
     *
     * @param force take unexpired leases too
     */
    public static Optional<LeaseReclaim> run(Store store, StoreConfig config, Clock clock, boolean force) {
        return store.write(transaction -> {
            if (store.hasRunner()) {
                return Optional.empty();
            }
            Instant now = clock.now();
            transaction.waits().repair(now);
            LeaseReclaim result = run(transaction, config, now, force, lane -> true);
            transaction.events().add(new Event.Commanded(Action.RECOVER, "", result.reclaimed, force ? "forced" : ""));
            return Optional.of(result);
        });
    }

    static LeaseReclaim run(
            Transaction transaction, StoreConfig config, Instant now, boolean force, Predicate<Lane> orphaned) {
        long reclaimed = 0;
        long left = 0;
        Instant nextExpiry = null;
        for (LaneState lane : transaction.lanes().claimed()) {
            if (!orphaned.test(lane.lane())) {
                continue;
            }
            LaneState.Lease lease = requireNonNull(lane.lease());
            Operation claimed = transaction.operations().require(lease.unitId(), State.IN_FLIGHT);
            Instant expiry = lease.deadline().until();
            if (expiry.isAfter(now) && !force) {
                left += claimed.unitSize();
                nextExpiry = Deadline.sooner(nextExpiry, expiry);
            } else {

                Route route = Route.interrupted(lane.trouble());
                transaction
                        .writer()
                        .settle(
                                claimed,
                                Transition.abandoned(
                                        claimed, config.of(lane.lane().kind()), now),
                                route,
                                Transition.ABANDONED,
                                now);
                reclaimed += claimed.unitSize();
            }
        }
        return new LeaseReclaim(reclaimed, left, nextExpiry, transaction.events());
    }
}
