package outbox.policy;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;

/**
 * What has gone wrong at a destination since it last accepted an operation.
 *
 * @param since null while nothing has
 * @param why the last error
 * @param count the failures that are in doubt. Being offline is not one.
 * @param group the one group that they all came from, or null once they came from several
 * @param announced it has been reported as an outage
 */
public record Streak(
        @Nullable Instant since,
        String why,
        int count,
        @Nullable String group,
        boolean announced) {
    public static final Streak NONE = new Streak(null, "", 0, null, false);

    public boolean isOfSeveralLanes() {
        return count > 0 && group == null;
    }

    Streak after(Attempted attempt, Verdict verdict) {
        return switch (verdict) {
            case ACCEPTED -> NONE;
            // A verdict on one operation ends a time offline, and says nothing of an outage.
            case REJECTED, AT_FAULT -> count == 0 ? NONE : this;
            case OFFLINE -> longer(attempt, count, group);
            case IN_DOUBT -> {
                String own = attempt.claimed().lane().group();
                yield longer(attempt, count + 1, count == 0 || own.equals(group) ? own : null);
            }
        };
    }

    Streak asAnnounced() {
        return new Streak(since, why, count, group, true);
    }

    private Streak longer(Attempted attempt, int newCount, @Nullable String newGroup) {
        return new Streak(
                Deadline.sooner(since, attempt.now()), attempt.outcome().detail(), newCount, newGroup, announced);
    }
}
