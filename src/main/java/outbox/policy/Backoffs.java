package outbox.policy;

import java.time.Duration;
import outbox.model.Deadline;
import outbox.model.Outcome;
import outbox.util.Durations;

/** How long a lane waits after an attempt. */
final class Backoffs {
    /** Operations that have stepped aside wait up to this many times {@code max_backoff}, by default an hour. */
    private static final int ASIDE_STRETCH = 12;

    /** The same after a costly attempt, by default six hours. */
    private static final int COSTLY_STRETCH = 72;

    /** An attempt that sent this much is costly, and waits a backoff for each quarter of it. */
    private static final long COSTLY_BYTES = 64 << 10;

    private Backoffs() {}

    /** After a server's "later" it is the destination that backs off, and its lanes are then probed in turn. */
    static Duration afterRound(Attempted attempt, int rounds) {
        if (attempt.outcome().type() == Outcome.Type.UNAVAILABLE) {
            return forCost(attempt, rounds);
        }
        return Durations.longer(usual(attempt, rounds, 1), forCost(attempt, rounds));
    }

    static Deadline whileAside(Attempted attempt) {
        int failures = attempt.failures().count() + 1;
        Duration wait = Durations.longer(usual(attempt, failures, ASIDE_STRETCH), forCost(attempt, failures));
        return Deadline.after(attempt.now(), wait);
    }

    static Deadline whileOffline(Attempted attempt) {
        return Deadline.after(
                attempt.now(),
                forCost(attempt, attempt.context().health().backoff().count() + 1));
    }

    /** The operation has parked, and each further try may leave one more uncertain. */
    static Deadline afterUncertain(Attempted attempt) {
        return Deadline.after(
                attempt.now(),
                usual(attempt, attempt.context().health().streak().count() + 1, 1));
    }

    private static Duration usual(Attempted attempt, int inARow, int stretch) {
        return attempt.policy().backoffAfter(inARow, stretch, attempt.draw());
    }

    private static Duration forCost(Attempted attempt, int inARow) {
        long sent = attempt.outcome().bodyBytes();
        if (sent < COSTLY_BYTES) {
            return Duration.ZERO;
        }
        long bySize = Math.min(4 * sent / COSTLY_BYTES, COSTLY_STRETCH);
        // The first failure is most often a blip, so the cost counts four times as much with each.
        long byCount = 1L << Math.min(2 * (inARow - 1), 8);
        return usual(attempt, inARow, 1).multipliedBy(Math.min(bySize, byCount));
    }
}
