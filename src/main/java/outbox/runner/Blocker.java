package outbox.runner;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.model.Destination;
import outbox.policy.Eligibility;

/**
 * Why operations for a destination are not moving.
 *
 * @param since when the trouble began; null where there is none, or that is not known
 * @param outage the destination answers, and has accepted nothing since then
 * @param until null where only a person can end the wait
 * @param operationId the one to look at, if the cause is an operation
 */
public record Blocker(
        Destination destination,
        Eligibility.Cause cause,
        String detail,
        @Nullable Instant since,
        boolean outage,
        @Nullable Instant until,
        long operationId) {}
