package outbox.runner;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Lane;
import outbox.store.tables.ChangeLog;

/**
 * What one committed step hands to the next.
 *
 * @param inFlight this runner's attempts
 * @param triesLeft how many more operations it may try
 * @param passBegan a single pass never reaches a wait that ends after this; null for a run that waits
 * @param heard how far it has read the store's changes
 * @param unfinished there is more to do at once
 */
record Progress(
        Map<Lane, Claim> inFlight,
        long triesLeft,
        @Nullable Instant passBegan,
        Alarms alarms,
        ChangeLog.Position heard,
        boolean unfinished) {

    /**
     * When a step is needed although nothing has happened. Null stands for never.
     *
     * @param renewAt this runner's leases are half over
     * @param reclaimAt the first lease of a dead runner ends
     * @param stallAt a destination has been in trouble for long enough to say so
     */
    record Alarms(
            @Nullable Instant renewAt,
            @Nullable Instant reclaimAt,
            @Nullable Instant stallAt) {}

    static Progress atStart(Plan plan, Instant now) {
        Instant passBegan = plan.mode() == Plan.Mode.ONCE ? now : null;
        return new Progress(
                Map.of(), plan.limit(), passBegan, new Alarms(null, null, null), ChangeLog.Position.START, true);
    }

    boolean isAtStart() {
        return heard.connection() == null;
    }

    /** A resident runner that stops turns into a single pass, which sends the batches that were still filling. */
    boolean beginsLastPass(RunState.Phase phase) {
        return phase == RunState.Phase.FLUSHING && passBegan == null;
    }
}
