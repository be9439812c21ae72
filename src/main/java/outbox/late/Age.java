package outbox.late;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.util.Clock;

/** How long a request has waited, for a server that would otherwise date it on arrival. */
public final class Age {
    public static final String HEADER = "Outbox-Age";

    /** A request that leaves sooner is on time, and looks as it would from curl. */
    private static final Duration LATE = Duration.ofMinutes(1);

    private Age() {}

    /** Null if the request is on time, or if the clock cannot tell. */
    public static @Nullable Duration ifLate(Instant enqueuedAt, Instant now) {
        if (isFromUnsetClock(enqueuedAt) || now.isBefore(enqueuedAt.plus(LATE))) {
            return null;
        }
        return Duration.between(enqueuedAt, now);
    }

    static boolean isFromUnsetClock(Instant time) {
        return time.isBefore(Clock.EARLIEST);
    }
}
