package outbox.operation;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * All that a kind's config says.
 *
 * @param gap the least time between the starts of two requests; zero for no rate
 * @param stamp the fields to add at enqueue, by name
 */
public record Settings(
        Endpoint endpoint,
        Patience patience,
        boolean strict,
        int priority,
        Duration gap,
        boolean gzip,
        @Nullable Batching batching,
        Map<String, Stamp> stamp,
        Quota quota) {
    public static final Settings DEFAULT = new Settings(
            Endpoint.DEFAULT, Patience.DEFAULT, false, 0, Duration.ZERO, false, null, Map.of(), Quota.NONE);

    public enum Stamp {
        KEY,
        TIME,
        DEVICE,
        SESSION
    }

    public record Batching(int size, long maxBytes, Frame frame, int threshold, Duration interval, boolean split) {}

    public record Quota(long maxPending, long maxBytes, boolean dropOldest) {
        public static final Quota NONE = new Quota(Long.MAX_VALUE, Long.MAX_VALUE, false);
    }

    public Settings with(Patience other) {
        return new Settings(endpoint, other, strict, priority, gap, gzip, batching, stamp, quota);
    }
}
