package outbox.policy;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import outbox.model.Checkpoint;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Detour;
import outbox.model.Outcome;
import outbox.model.Setbacks;
import outbox.model.State;

/**
 * What follows from an attempt that was one piece of an upload. Progress is no failure, and nor is the first drop after
 * it: the upload goes straight on. Any other outcome is judged as that of a whole request is.
 *
 * @param before the checkpoint that the attempt began from
 */
public record Pieces(Attempted attempt, Checkpoint before) {
    /** Whether the server has more than it had. */
    public boolean advanced() {
        Checkpoint after = attempt.outcome().checkpoint();
        return after != null && after.done() > before.done();
    }

    public boolean goesOn() {
        Outcome outcome = attempt.outcome();
        boolean wasMoving = before.done() > 0 && attempt.claimed().delivery().lastError() == null;
        return outcome.is(Outcome.Mark.PARTIAL)
                || (outcome.checkpoint() != null && outcome.type() == Outcome.Type.RETRY && (advanced() || wasMoving));
    }

    public Transition transition() {
        DeliveryState claimed = attempt.claimed().delivery();
        Outcome outcome = attempt.outcome();
        boolean advanced = advanced();
        Instant unanswered = outcome.is(Outcome.Mark.UNANSWERED)
                ? claimed.lastAttemptAt()
                : advanced ? null : claimed.unansweredAt();
        DeliveryState delivery = new DeliveryState(
                advanced ? 0 : claimed.attempts() - 1,
                null,
                claimed.lastAttemptAt(),
                outcome.status(),
                outcome.is(Outcome.Mark.PARTIAL) ? null : outcome.detail(),
                unanswered,
                claimed.riskAccepted(),
                false,
                claimed.history(),
                advanced ? Setbacks.NONE : claimed.setbacks());
        Deadline hold =
                Transition.hold(outcome, attempt.policy(), requireNonNull(claimed.lastAttemptAt()), attempt.now());
        return new Transition(State.PENDING, delivery, hold, false, null);
    }

    /** If it was tried out of turn, those before it now get their chance. */
    public Route route() {
        Detour detour = advanced() ? Route.interrupted(attempt.detour()) : attempt.detour();
        Detour.Spell spell = advanced() ? Detour.Spell.NONE : detour.spell();
        return new Route(
                new Detour(detour.from(), detour.frontier(), detour.cleared(), detour.revisit(), spell, detour.round()),
                Deadline.NONE);
    }
}
