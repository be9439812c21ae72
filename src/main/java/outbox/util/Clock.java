package outbox.util;

import java.time.Duration;
import java.time.Instant;

/** The wall clock, which may jump, and a monotonic one, which may not. */
public interface Clock {
    /** The start of 2026. A clock that is before this code has never been set. */
    Instant EARLIEST = Instant.ofEpochSecond(1_767_225_600);

    Clock SYSTEM = new Clock() {
        @Override
        public Instant now() {
            return Instant.ofEpochMilli(System.currentTimeMillis());
        }

        @Override
        public Duration uptime() {
            return Duration.ofNanos(System.nanoTime());
        }
    };

    Instant now();

    /** Time since an arbitrary moment. Only differences mean anything. */
    Duration uptime();

    default boolean hasReached(Duration uptime) {
        return uptime().compareTo(uptime) >= 0;
    }
}
