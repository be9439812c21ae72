package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Deadline;
import outbox.util.Clock;

/** When a resident runner lets a batched kind go: at its threshold, after its interval, or when all are released. */
final class Flushes {
    /**
     * What of a kind may go.
     *
     * @param lastId the newest operation that may start a request
     * @param nextAt when that changes by itself; null if it does not
     */
    record Release(long lastId, @Nullable Instant nextAt) {}

    private final Map<String, Long> releasedUpTo = new HashMap<>();
    private final Map<String, Duration> fillingSince = new HashMap<>();
    private final Clock clock;
    private final boolean resident;
    private long allReleasedUpTo;
    private boolean onlyBatches;

    Flushes(Clock clock, boolean resident) {
        this.clock = clock;
        this.resident = resident;
    }

    /** At start-up, on a wake and at shutdown. At shutdown nothing but batches goes. */
    void releaseAll(long lastId, boolean shuttingDown) {
        allReleasedUpTo = lastId;
        onlyBatches = shuttingDown;
        fillingSince.clear();
    }

    Release of(StepContext step, String kind) {
        KindConfig.Batching batching = step.config().of(kind).batching();
        if (!resident || batching == null) {
            return new Release(onlyBatches ? 0 : Long.MAX_VALUE, null);
        }
        long released = Math.max(allReleasedUpTo, releasedUpTo.getOrDefault(kind, 0L));
        long filled = step.transaction().operations().waitingAfter(kind, released, batching.threshold());
        if (filled > 0) {
            Duration now = clock.uptime();
            Duration left = batching.interval().minus(now.minus(fillingSince.computeIfAbsent(kind, any -> now)));
            if (filled < batching.threshold() && left.compareTo(Duration.ZERO) > 0) {
                return new Release(released, Deadline.after(step.now(), left).until());
            }
            released = step.transaction().meta().lastId();
            releasedUpTo.put(kind, released);
        }
        fillingSince.remove(kind);
        return new Release(released, null);
    }
}
