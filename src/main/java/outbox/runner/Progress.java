package outbox.runner;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Lane;

/**
 * What one committed step hands to the next.
 *
 * @param inFlight this runner's attempts
 * @param budget how many more operations it may try
 * @param passBegan a single pass never reaches a wait that ends after this; null for a run that waits
 * @param renewAt when its leases are half over
 * @param reclaimAt when the first lease of a dead runner ends
 * @param stallAt when a destination will have been in trouble for long enough to say so
 * @param seen the store as it last looked; null before the first step
 * @param unfinished there is more to do at once
 */
record Progress(
        Map<Lane, Claim> inFlight,
        long budget,
        @Nullable Instant passBegan,
        @Nullable Instant renewAt,
        @Nullable Instant reclaimAt,
        @Nullable Instant stallAt,
        @Nullable Seen seen,
        boolean unfinished) {
    /** The counters by which other processes' changes show. */
    record Seen(long openings, long dataVersion, long revision, long wakes, long lastId) {}
}
