package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.When;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.LaneState;
import outbox.policy.DestinationHealth;
import outbox.policy.Eligibility;

/** Chooses among some lanes of one destination, and notes when those that must wait are worth another look. */
final class LaneChoice {
    /** A single pass keeps to a rate rather than stop, if the next request is at most this far off. */
    private static final Duration LONGEST_PACE = Duration.ofSeconds(1);

    private final StepContext step;
    private final Plan plan;
    private final Destination destination;
    private final @Nullable Instant passBegan;
    private final Collection<Claim> inFlight;
    private @Nullable LaneState chosen;
    private @Nullable LaneState held;
    private @Nullable Instant wakeAt;

    /** A single pass that began at {@code passBegan} waits for no backoff; null for a run that does. */
    LaneChoice(
            StepContext step,
            Plan plan,
            Destination destination,
            @Nullable Instant passBegan,
            Collection<Claim> inFlight) {
        this.step = step;
        this.plan = plan;
        this.destination = destination;
        this.passBegan = passBegan;
        this.inFlight = inFlight;
    }

    void offer(List<LaneState> lanes) {
        for (LaneState lane : lanes) {
            // A salvage or an operator may have taken away the claim of one that is still in flight.
            if (!Claim.anyOf(lane.lane(), inFlight)) {
                offer(lane);
            }
        }
    }

    /** Null if none may go. */
    @Nullable
    LaneState chosen() {
        return chosen;
    }

    /** The first lane that a feature holds for a time; null for none. */
    @Nullable
    LaneState held() {
        return held;
    }

    /** When the first wait that this run would sit through ends; null for none. */
    @Nullable
    Instant wakeAt() {
        return wakeAt;
    }

    private void offer(LaneState lane) {
        Survey survey = new Survey(step.transaction(), step.config(), step.now());
        Eligibility found =
                survey.eligibility(lane, Claim.anyTo(destination, inFlight), requireNonNullElse(passBegan, step.now()));
        boolean turnsOnWhen = found.mayGo() || found.cause() == Eligibility.Cause.WHEN;
        if (turnsOnWhen && awaitsAnswer(found)) {
            return;
        }
        if (found.mayGo()) {
            DestinationHealth health = step.transaction().destinations().health(destination);
            chosen = chosen == null || health.prefers(lane, chosen) ? lane : chosen;
            return;
        }
        if (found.isHeld() && held == null) {
            held = lane;
        }
        if (waitsThrough(found)) {
            wakeAt = Deadline.sooner(wakeAt, found.until());
        }
    }

    /** Whether the kind's {@code when} must be asked first. Only a runner that stays sets a time to ask again. */
    private boolean awaitsAnswer(Eligibility found) {
        KindConfig config = step.config().of(destination.kind());
        When when = When.of(config);
        if (when == null) {
            return false;
        }
        Duration left = step.whenAnswers()
                .answerOrAsk(destination.kind(), when, config.retryPolicy().timeout());
        if (left != null && !found.mayGo() && plan.isResident() && passBegan == null) {
            wakeAt = Deadline.sooner(wakeAt, step.now().plus(left).plusMillis(1));
        }
        return left == null;
    }

    private boolean waitsThrough(Eligibility wait) {
        if (wait.isHeld()) {
            // That may take until the next day or month.
            return plan.isResident();
        }
        boolean shortPace = wait.cause() == Eligibility.Cause.RATE
                && step.config().of(destination.kind()).gap().compareTo(LONGEST_PACE) <= 0;
        return passBegan == null || shortPace;
    }
}
