package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.util.Clock;
import outbox.util.Durations;

/** How far a run has got in stopping. */
final class Shutdown {
    /** The end of a resident runner's grace that is left for requests to finish. */
    private static final Duration LAST_CLAIM = Duration.ofSeconds(2);

    /** For aborted requests to come back, so that they are recorded rather than left under a lease. */
    private static final Duration LAST_WORD = Duration.ofMillis(500);

    private final Plan plan;
    private final Clock clock;

    /** An uptime, which may be ahead. */
    private @Nullable Duration beginsAt;

    Shutdown(Plan plan, Clock clock) {
        this.plan = plan;
        this.clock = clock;
        beginsAt = plan.maxTime() == null ? null : clock.uptime().plus(plan.maxTime());
    }

    void begin() {
        beginsAt = Durations.shorter(clock.uptime(), requireNonNullElse(beginsAt, clock.uptime()));
    }

    RunState.Phase phase() {
        if (beginsAt == null || !clock.hasReached(beginsAt)) {
            return RunState.Phase.RUNNING;
        }
        Duration abortAt = beginsAt.plus(plan.grace());
        if (clock.hasReached(abortAt)) {
            return clock.hasReached(abortAt.plus(LAST_WORD)) ? RunState.Phase.OVER : RunState.Phase.ABORTING;
        }
        return plan.isResident() && !clock.hasReached(abortAt.minus(LAST_CLAIM))
                ? RunState.Phase.FLUSHING
                : RunState.Phase.FINISHING;
    }

    /** At most {@code time}, and no further than the next phase. */
    Duration cap(Duration time) {
        if (beginsAt != null) {
            Duration abortAt = beginsAt.plus(plan.grace());
            for (Duration at : List.of(beginsAt, abortAt.minus(LAST_CLAIM), abortAt, abortAt.plus(LAST_WORD))) {
                time = clock.hasReached(at) ? time : Durations.shorter(time, at.minus(clock.uptime()));
            }
        }
        return time;
    }
}
