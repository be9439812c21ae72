package outbox.policy;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import outbox.model.Checkpoint;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Failures;
import outbox.model.Outcome;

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

    /** The checkpoint to store. A new upload remembers whether the operation may have been applied before it. */
    public Checkpoint reached() {
        Checkpoint after = requireNonNull(attempt.outcome().checkpoint());
        boolean isNew = !before.isCreated() || after.restarts() > before.restarts();
        return isNew && attempt.claimed().delivery().unanswered() ? after.afterDoubt() : after;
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
        Instant began = requireNonNull(claimed.lastAttemptAt());
        Instant unansweredAt = claimed.risk().unansweredAt();
        if (outcome.is(Outcome.Mark.UNANSWERED)) {
            unansweredAt = began;
        } else if (advanced() && !reached().ending().afterDoubt()) {
            // The upload was not complete, so its unanswered attempts applied nothing.
            unansweredAt = null;
        }
        String error = outcome.is(Outcome.Mark.PARTIAL) ? null : outcome.detail();
        DeliveryState delivery = new DeliveryState(
                advanced() ? 0 : claimed.attempts() - 1,
                advanced() ? Failures.NONE : claimed.failures(),
                new DeliveryState.LastAttempt(
                        began, outcome.status(), error, claimed.last().history()),
                new DeliveryState.Risk(unansweredAt, claimed.risk().accepted()),
                null,
                false);
        return Transition.to(delivery, Transition.hold(outcome, attempt.policy(), began, attempt.now()));
    }

    /** If the upload was a witness, its progress sends the lane back to its oldest operation. */
    public Route route() {
        return advanced()
                ? Route.afterAcceptance(attempt)
                : new Route(attempt.context().trouble(), Deadline.NONE);
    }
}
