package outbox.support;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;
import outbox.util.Clock;

/** The system's clock, plus whatever a test has added. */
public final class SkewedClock implements Clock {
    private final AtomicLong wall = new AtomicLong();
    private final AtomicLong monotonic = new AtomicLong();

    /** Time passes, without anyone having to wait. */
    public void advance(Duration time) {
        monotonic.addAndGet(time.toMillis());
        jump(time);
    }

    /** Someone sets the wall clock. */
    public void jump(Duration by) {
        wall.addAndGet(by.toMillis());
    }

    @Override
    public Instant now() {
        return SYSTEM.now().plusMillis(wall.get());
    }

    @Override
    public Duration uptime() {
        return SYSTEM.uptime().plusMillis(monotonic.get());
    }
}
