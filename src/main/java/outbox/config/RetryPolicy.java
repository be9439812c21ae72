package outbox.config;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long to wait, and how often to try.
 *
 * @param givenLease null for twice the timeout
 * @param givenMaxAttempts if the user set one, every {@code retry} outcome counts against it
 * @param keyLifetime how long the server remembers keys; null for ever
 */
public record RetryPolicy(
        Duration timeout,
        @Nullable Duration givenLease,
        Duration backoff,
        Duration maxBackoff,
        @Nullable Integer givenMaxAttempts,
        boolean countOffline,
        @Nullable Duration ttl,
        @Nullable Duration keyLifetime) {
    public static final RetryPolicy DEFAULT = new RetryPolicy(
            Duration.ofSeconds(30), null, Duration.ofSeconds(1), Duration.ofMinutes(5), null, false, null, null);

    private static final int USUAL_MAX_ATTEMPTS = 50;

    /** Always longer than the timeout. */
    public Duration lease() {
        return givenLease != null && givenLease.compareTo(timeout) > 0 ? givenLease : usualLease(timeout);
    }

    public static Duration usualLease(Duration timeout) {
        return timeout.plus(timeout);
    }

    public int maxAttempts() {
        return requireNonNullElse(givenMaxAttempts, USUAL_MAX_ATTEMPTS);
    }

    /**
     * The wait after {@code failures} in a row.
     *
     * @param stretch how many times {@code maxBackoff} it may grow to
     * @param draw uniform from 0 to 1; it spreads devices that failed together over the second half of the wait
     */
    public Duration backoffAfter(int failures, int stretch, double draw) {
        double doubled = (double) backoff.toMillis() * Math.pow(2, Math.min(100, Math.max(0, failures - 1)));
        double capped = Math.min(doubled, (double) maxBackoff.toMillis() * stretch);
        return Duration.ofMillis(Math.max(1, (long) Math.ceil(capped * (0.5 + draw / 2))));
    }
}
