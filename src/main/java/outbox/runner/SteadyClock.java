package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import outbox.util.Clock;

/** Wall time that moves only as the monotonic clock does, and that owns up to each jump of the real one. */
final class SteadyClock {
    private static final Duration JUMP = Duration.ofSeconds(1);

    private final Clock clock;
    private Instant wallAtBase;
    private final Duration uptimeAtBase;

    SteadyClock(Clock clock) {
        this.clock = clock;
        wallAtBase = clock.now();
        uptimeAtBase = clock.uptime();
    }

    Instant now() {
        return wallAtBase.plusMillis(clock.uptime().minus(uptimeAtBase).toMillis());
    }

    /** How far the wall clock has jumped since the last {@link #follow}; zero for mere drift. */
    Duration jump() {
        Duration jump = Duration.ofMillis(clock.now().toEpochMilli() - now().toEpochMilli());
        return jump.abs().compareTo(JUMP) < 0 ? Duration.ZERO : jump;
    }

    void follow(Duration jump) {
        wallAtBase = wallAtBase.plus(jump);
    }
}
