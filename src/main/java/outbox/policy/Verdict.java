package outbox.policy;

import java.time.Duration;
import java.time.Instant;
import outbox.config.RetryPolicy;
import outbox.model.Outcome;
import outbox.model.Setbacks;

/**
 * What an outcome says about its operation. What is said to everything is no verdict on anything, so a failure is held
 * against an operation only if its destination has accepted another since the last one.
 *
 * @param type the outcome's, except that a refusal in doubt and a long run of 429s are {@code RETRY}
 * @param setback it counts among the operation's {@link Setbacks}
 * @param own the destination has accepted another since the operation last failed
 * @param passable later operations of its lane may go first
 */
public record Verdict(Outcome.Type type, Setbacks.Doubt doubt, boolean setback, boolean own, boolean passable) {
    /** So many operations in a row with the same refusal make it an outage. */
    static final int REFUSALS = 3;

    static final Duration HOLDS_LANE_FOR = Duration.ofMinutes(30);

    public static Verdict of(Attempted attempt) {
        Outcome outcome = attempt.outcome();
        // One that is tried out of turn is there to test the destination, and is not itself on trial.
        boolean own = attempt.detour().round().tries() == 0
                && attempt.atClaim().evidence().singlesOut(attempt.setbacks())
                && attempt.health().evidence().singlesOut(attempt.setbacks());
        boolean fifo = !attempt.config().strict();
        Setbacks.Doubt doubt =
                outcome.is(Outcome.Mark.REFUSED) && !(own && attempt.setbacks().refused())
                        ? doubt(attempt)
                        : Setbacks.Doubt.NONE;
        if (doubt != Setbacks.Doubt.NONE) {
            return new Verdict(Outcome.Type.RETRY, doubt, true, false, fifo);
        }
        boolean turnedAway = outcome.type() == Outcome.Type.UNAVAILABLE && !outcome.is(Outcome.Mark.SILENT);
        if (outcome.type() != Outcome.Type.RETRY && !turnedAway) {
            return plain(outcome.type());
        }
        Instant since = attempt.detour().spell().since();
        // A server that asks everyone to wait is taken at its word, until it has accepted another.
        boolean mayBeOwn = own || !turnedAway || outcome.is(Outcome.Mark.THROTTLED);
        boolean heldLongEnough = since != null && !attempt.now().isBefore(since.plus(HOLDS_LANE_FOR));
        boolean passable =
                fifo && (attempt.claimed().id() < attempt.detour().cleared() || (mayBeOwn && heldLongEnough));
        Outcome.Type type = passable && outcome.retryAfter().isZero() ? Outcome.Type.RETRY : outcome.type();
        return new Verdict(type, doubt, true, own, passable);
    }

    static Verdict plain(Outcome.Type type) {
        return new Verdict(type, Setbacks.Doubt.NONE, false, false, false);
    }

    boolean refused() {
        return doubt != Setbacks.Doubt.NONE;
    }

    boolean spendsAttempt(Outcome outcome, RetryPolicy policy) {
        return switch (outcome.type()) {
            case DONE, REJECTED -> !refused();
            case RETRY -> own || policy.givenMaxAttempts() != null || policy.countOffline();
            case UNAVAILABLE -> (own && passable) || policy.countOffline();
        };
    }

    private static Setbacks.Doubt doubt(Attempted attempt) {
        Setbacks setbacks = attempt.setbacks();
        DestinationHealth health = attempt.health();
        if (attempt.outcome().type() == Outcome.Type.DONE) {
            // A DELETE that finds nothing after an error may have met the next stage of the same outage.
            boolean testable = !attempt.config().strict() && attempt.backlog().waiting() >= REFUSALS;
            return attempt.claimed().delivery().lastStatus() != null && testable
                    ? Setbacks.Doubt.DOUBTED
                    : Setbacks.Doubt.NONE;
        }
        if (attempt.outcome().is(Outcome.Mark.UNSURE)) {
            // A form's handler answers so to each request that it takes, so no number of these makes an outage.
            boolean isNews =
                    !health.appearance().handlesForms() && attempt.backlog().addressWorked();
            return isNews ? Setbacks.Doubt.DOUBTED : Setbacks.Doubt.NONE;
        }
        if (setbacks.doubt() == Setbacks.Doubt.DOUBTED
                || (setbacks.refused() && setbacks.epoch() <= health.evidence().confirmed())
                || health.refusalsWith(attempt) >= REFUSALS
                || attempt.backlog().addressWorked()) {
            return Setbacks.Doubt.DOUBTED;
        }
        // Whether three in a row get it shows only after the next two, if there are that many.
        if (attempt.backlog().waiting() < REFUSALS) {
            return Setbacks.Doubt.NONE;
        }
        // Only a second refusal can halve a batch.
        boolean mayHalve = attempt.claimed().unitSize() > 1 && attempt.outcome().is(Outcome.Mark.BAD_BODY);
        return mayHalve ? Setbacks.Doubt.DOUBTED : Setbacks.Doubt.SUSPECT;
    }
}
