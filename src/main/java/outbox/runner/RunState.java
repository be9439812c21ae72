package outbox.runner;

import java.time.Duration;
import java.util.List;

/**
 * Where a run stands after a step.
 *
 * @param claims the attempts to start now
 * @param sleep how long the runner can be left alone, unless an outcome arrives or the store changes
 * @param quiet nothing is in flight or left to tidy, and this step changed nothing
 */
public record RunState(Phase phase, List<Claim> claims, Duration sleep, boolean quiet) {
    public enum Phase {
        RUNNING,
        /** A resident runner sends the batches that were still filling, once each, and starts nothing else. */
        FLUSHING,
        /** Requests in flight may finish. */
        FINISHING,
        /** Requests in flight must be ended. */
        ABORTING,
        OVER;

        boolean mayClaim() {
            return this == RUNNING || this == FLUSHING;
        }
    }
}
