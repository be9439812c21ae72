package outbox.model;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * When an operation is too old to send.
 *
 * @param ttl the operation's own; without one its kind's applies
 * @param waived a person retried it after it expired
 * @param restartedAt when the clock was first seen to stand before the enqueue
 */
public record Expiry(
        @Nullable Duration ttl, boolean waived, @Nullable Instant restartedAt) {

    /** Whether its kind's {@code ttl} applies, from the enqueue. */
    public boolean isDefault() {
        return ttl == null && !waived && restartedAt == null;
    }

    public @Nullable Duration length(@Nullable Duration ofKind) {
        if (waived) {
            return null;
        }
        return ttl != null ? ttl : ofKind;
    }

    /** The restart counts only while the clock is still behind, so a boot in 1970 expires nothing once corrected. */
    public boolean hasPassed(@Nullable Duration ofKind, Instant enqueuedAt, Instant now) {
        Duration length = length(ofKind);
        Instant start = now.isBefore(enqueuedAt) && restartedAt != null ? restartedAt : enqueuedAt;
        return length != null && now.isAfter(start.plus(length));
    }
}
