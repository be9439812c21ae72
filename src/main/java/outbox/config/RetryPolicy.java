package outbox.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long to wait, and how often to try.
 *
 * @param givenLease null for twice the timeout
 * @param keyLifetime how long the server remembers keys; null for ever
 */
public record RetryPolicy(
        Duration timeout,
        @Nullable Duration givenLease,
        Duration backoff,
        Duration maxBackoff,
        int maxAttempts,
        boolean countOffline,
        @Nullable Duration ttl,
        @Nullable Duration keyLifetime) {
    public static final RetryPolicy DEFAULT = new RetryPolicy(
            Duration.ofSeconds(30), null, Duration.ofSeconds(1), Duration.ofMinutes(5), 50, false, null, null);

    /** Always longer than the timeout. */
    public Duration lease() {
        return givenLease != null && givenLease.compareTo(timeout) > 0 ? givenLease : timeout.plus(timeout);
    }

    /**
     * The wait after {@code failures} in a row.
     *
     * @param draw uniform from 0 to 1; it spreads devices that failed together over the second half of the wait
     */
    public Duration backoffAfter(int failures, double draw) {
        double doubled = (double) backoff.toMillis() * Math.pow(2, Math.max(0, failures - 1));
        return Duration.ofMillis(Math.max(1, (long)
                Math.ceil(Math.min(doubled, (double) maxBackoff.toMillis()) * (0.5 + draw / 2))));
    }
}
