package outbox.runner;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import outbox.config.KindConfig;
import outbox.store.Transaction;
import outbox.util.Clock;

/** When a resident runner lets a batched kind go: at its threshold, after its interval, or when all are released. */
final class Flushes {
    private final Map<String, Long> releasedUpTo = new HashMap<>();
    private final Map<String, Duration> fillingSince = new HashMap<>();
    private final Clock clock;
    private long allReleasedUpTo;

    Flushes(Clock clock) {
        this.clock = clock;
    }

    /** At start-up, on a wake and at shutdown. */
    void releaseAll(Transaction transaction) {
        allReleasedUpTo = transaction.switches().lastId();
        fillingSince.clear();
    }

    /**
     * The newest operation of the kind that may start a batch now.
     *
     * @param wake told how long until that changes by itself
     */
    long lastReleased(Transaction transaction, String kind, KindConfig.Batching batching, Consumer<Duration> wake) {
        long released = Math.max(allReleasedUpTo, releasedUpTo.getOrDefault(kind, 0L));
        long filled = transaction.operations().waitingAfter(kind, released, batching.threshold());
        if (filled > 0) {
            Duration now = clock.uptime();
            Duration left = batching.interval().minus(now.minus(fillingSince.computeIfAbsent(kind, any -> now)));
            if (filled < batching.threshold() && left.compareTo(Duration.ZERO) > 0) {
                wake.accept(left);
                return released;
            }
            released = transaction.switches().lastId();
            releasedUpTo.put(kind, released);
        }
        fillingSince.remove(kind);
        return released;
    }
}
