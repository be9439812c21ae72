package outbox.simulation;

import java.time.Duration;
import java.time.Instant;
import outbox.util.Clock;

/** Stands still until it is moved. */
final class SimulatedClock implements Clock {
    private Instant wall = Instant.parse("2030-01-01T00:00:00Z");
    private Duration uptime = Duration.ZERO;

    void advance(Duration time) {
        uptime = uptime.plus(time);
        jump(time);
    }

    void jump(Duration by) {
        wall = wall.plus(by);
    }

    @Override
    public Instant now() {
        return wall;
    }

    @Override
    public Duration uptime() {
        return uptime;
    }
}
