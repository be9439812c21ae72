package outbox.runner;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.model.Destination;
import outbox.policy.Eligibility;

/**
 * Why operations for a destination are not moving.
 *
 * @param until null where only a person can end the wait
 * @param operationId the one to look at, if the cause is an operation
 */
public record Blocker(
        Destination destination,
        Eligibility.Cause cause,
        String detail,
        @Nullable Instant until,
        long operationId) {}
