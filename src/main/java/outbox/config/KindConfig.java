package outbox.config;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.BatchFormat;
import outbox.request.Content;

/**
 * All that a kind's config says.
 *
 * @param gap the least time between the starts of two requests; zero for no rate
 * @param stamp the fields to add at enqueue, by name
 * @param keepDelivered for how long a delivered operation stays whole
 * @param notices the kinds that are told of each topic
 */
public record KindConfig(
        Endpoint endpoint,
        RetryPolicy retryPolicy,
        boolean strict,
        int priority,
        Duration gap,
        boolean gzip,
        @Nullable Batching batching,
        Map<String, Stamp> stamp,
        Quota quota,
        Duration keepDelivered,
        Map<Topic, String> notices,
        @Nullable Budget budget) {
    public static final KindConfig DEFAULT = new KindConfig(
            Endpoint.DEFAULT,
            RetryPolicy.DEFAULT,
            false,
            0,
            Duration.ZERO,
            false,
            null,
            Map.of(),
            Quota.NONE,
            Duration.ZERO,
            Map.of(),
            null);

    public enum Stamp {
        KEY,
        TIME,
        DEVICE,
        SESSION
    }

    public enum Topic {
        PARKED,
        DELIVERED,
        STALLED
    }

    public record Batching(
            int size, long maxBytes, BatchFormat format, int threshold, Duration interval, boolean split) {}

    public record Quota(long maxPending, long maxBytes, boolean dropOldest) {
        public static final Quota NONE = new Quota(Long.MAX_VALUE, Long.MAX_VALUE, false);
    }

    public KindConfig with(RetryPolicy other) {
        return new KindConfig(
                endpoint, other, strict, priority, gap, gzip, batching, stamp, quota, keepDelivered, notices, budget);
    }

    /** Whether it replaces what is at a URL. What goes to a command without one, or by tus, has no such place. */
    public boolean overwrites(Content content) {
        return content.overwrites()
                && !(endpoint.uploadsBy(Upload.Protocol.TUS) && content.body() != null)
                && (endpoint.exec().isEmpty() || !content.url().isEmpty());
    }
}
