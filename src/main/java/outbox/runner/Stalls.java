package outbox.runner;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.policy.Streak;
import outbox.store.tables.Transaction;

/** Finds the destinations that have accepted nothing for an hour. */
final class Stalls {
    private static final Duration AFTER = Duration.ofHours(1);
    private static final int MOST_AT_ONCE = 100;

    private Stalls() {}

    /** Returns when to look again; null for never. */
    static @Nullable Instant report(StepContext step, Collection<Claim> inFlight, List<Claim.Finished> finished) {
        if (!step.config().notifiesOf(KindConfig.Topic.STALLED)) {
            return null;
        }
        // After a night without power a destination may be well, so one whose first attempt is in flight is passed
        // over.
        Set<Destination> untried = new HashSet<>();
        inFlight.forEach(claim -> untried.add(claim.operation().destination()));
        finished.forEach(ended -> untried.remove(ended.claim().operation().destination()));
        Transaction transaction = step.transaction();
        for (int reported = 0; reported < MOST_AT_ONCE; reported++) {
            Destination next = transaction.destinations().longestInTrouble(untried.size() + 1).stream()
                    .filter(destination -> !untried.contains(destination))
                    .findFirst()
                    .orElse(null);
            if (next == null) {
                return null;
            }
            Streak streak = transaction.destinations().health(next).streak();
            Instant since = requireNonNull(streak.since());
            if (since.plus(AFTER).isAfter(step.now())) {
                return since.plus(AFTER);
            }
            Operation oldest = Stream.concat(
                            transaction.lanes().claimed().stream(),
                            transaction.lanes().fronts(next, Long.MAX_VALUE).stream())
                    .filter(lane -> lane.destination().equals(next))
                    .map(LaneState::head)
                    .min(Comparator.naturalOrder())
                    .flatMap(transaction.operations()::find)
                    .orElse(null);
            if (oldest == null) {
                transaction.destinations().forgetSince(next);
            } else {
                transaction.destinations().markStalled(next);
                transaction
                        .events()
                        .add(new Event.Stalled(oldest, Survey.nextAttempt(transaction, oldest), since, streak.why()));
            }
        }
        return step.now();
    }
}
