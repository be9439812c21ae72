package outbox.model;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A stored wait. It keeps its length, so that a clock set back cannot stretch it. */
public record Deadline(Instant until, Duration length) {
    public static final Deadline NONE = new Deadline(Instant.EPOCH, Duration.ZERO);

    public static Deadline after(Instant now, Duration length) {
        // The store keeps milliseconds; rounding up keeps a floor a floor.
        Duration whole = length.toNanosPart() % 1_000_000 == 0 ? length : Duration.ofMillis(length.toMillis() + 1);
        return whole.isZero() ? NONE : new Deadline(now.plus(whole), whole);
    }

    public Deadline orLater(Deadline other) {
        return other.until.isAfter(until) ? other : this;
    }

    /** Null stands for never. */
    public static @Nullable Instant sooner(@Nullable Instant a, @Nullable Instant b) {
        return a == null || (b != null && b.isBefore(a)) ? b : a;
    }
}
