package outbox.runner;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Transition;
import outbox.store.Store;
import outbox.store.Transaction;
import outbox.util.Clock;

/** Takes back the claims of runners that died. */
public final class LeaseReclaim {
    /**
     * What was taken back, and what was not.
     *
     * @param left how many are still under a lease
     * @param nextExpiry the first of those leases to end
     */
    public record Result(
            long reclaimed, long left, @Nullable Instant nextExpiry, List<Event> events) {}

    private static final Instant END_OF_TIME = Instant.ofEpochMilli(Long.MAX_VALUE);

    private LeaseReclaim() {}

    /**
     * For {@code outbox recover}. Empty while a runner lives: its claims are its own.
     *
     * @param force take unexpired leases too
     */
    public static Optional<Result> run(
            Store store, StoreConfig config, Clock clock, RandomGenerator random, boolean force) {
        return store.write(transaction -> {
            if (store.hasRunner()) {
                return Optional.empty();
            }
            Instant now = clock.now();
            transaction.waits().repair(now);
            return Optional.of(reclaim(
                    new StepContext(transaction, config, now, random),
                    force ? END_OF_TIME : now,
                    Plan.of(Plan.Mode.ONCE),
                    Set.of()));
        });
    }

    /** @param own the lanes that the calling runner has in flight */
    static Result reclaim(StepContext turn, Instant expiredBy, Plan plan, Set<Lane> own) {
        Transaction transaction = turn.transaction;
        long reclaimed = 0;
        long left = 0;
        Instant nextExpiry = null;
        for (Destination destination : transaction.lanes().destinations()) {
            if (transaction.kinds().of(destination.kind()).count(State.IN_FLIGHT) == 0
                    || !plan.covers(destination.kind())) {
                continue;
            }
            for (long id : transaction.lanes().claims(destination)) {
                Operation claimed = transaction.operations().require(id, State.IN_FLIGHT);
                Instant expiry =
                        transaction.lanes().of(claimed.lane()).orElseThrow().dueAt();
                if (own.contains(claimed.lane())) {
                    continue;
                }
                if (expiry.isAfter(expiredBy)) {
                    left += claimed.unitSize();
                    nextExpiry = nextExpiry == null || expiry.isBefore(nextExpiry) ? expiry : nextExpiry;
                } else {
                    turn.settle(
                            claimed,
                            Transition.abandoned(
                                    claimed.delivery(),
                                    turn.config.of(destination.kind()).retryPolicy(),
                                    turn.now),
                            Body.EMPTY);
                    reclaimed += claimed.unitSize();
                }
            }
        }
        return new Result(reclaimed, left, nextExpiry, turn.events);
    }
}
