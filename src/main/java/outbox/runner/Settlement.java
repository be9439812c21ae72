package outbox.runner;

import static java.util.Objects.requireNonNull;

import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.policy.DestinationHealth;
import outbox.policy.Transition;
import outbox.store.tables.Transaction;

/** Records an outcome: for the operation, and for its destination. */
final class Settlement {
    private Settlement() {}

    static void settle(StepContext step, Claim claim, Outcome outcome) {
        Transaction transaction = step.transaction();
        Operation claimed = claim.operation();
        RetryPolicy policy = claim.config().retryPolicy();
        Destination destination = claimed.destination();
        DestinationHealth before = transaction.destinations().health(destination);
        DestinationHealth after = before.after(
                outcome,
                claimed.lane(),
                claim.health().failures(),
                policy,
                step.now(),
                step.random().nextDouble());
        if (!before.isNone() || !after.isNone()) {
            transaction.destinations().set(destination, after);
        }
        transaction
                .events()
                .add(
                        after.failures() > 0
                                ? new Event.Unreachable(destination, after.why())
                                : new Event.Reachable(destination));
        if (!transaction.writer().holds(claimed)) {
            return;
        }
        boolean charged = before.charges(outcome, step.now());
        Transition transition = Transition.after(
                claimed.delivery(),
                outcome,
                policy,
                charged,
                step.now(),
                step.random().nextDouble());
        if (splits(claim, outcome)) {
            int size = claim.memberIds().size();
            int half = (size + 1) / 2;
            transaction
                    .writer()
                    .split(
                            claimed,
                            transition.delivery().revived(),
                            part(step, claim, 0, half),
                            part(step, claim, half, size));
        } else {
            transaction.writer().settle(claimed, transition, outcome, step.now());
        }
    }

    /** Halves go under new keys, so a batch that may have been applied is never split. */
    private static boolean splits(Claim claim, Outcome outcome) {
        KindConfig.Batching batching = claim.config().batching();
        return outcome.type() == Outcome.Type.REJECTED
                && outcome.is(Outcome.Mark.BAD_BODY)
                && claim.operation().unitSize() > 1
                && !claim.operation().delivery().unanswered()
                && (batching == null || batching.split());
    }

    private static Batch part(StepContext step, Claim claim, int from, int to) {
        BatchFormat format = requireNonNull(claim.operation().batch()).format();
        return new Batch(
                claim.memberIds().get(from),
                claim.memberIds().get(to - 1),
                Keys.random(step.random()),
                to - from,
                format);
    }
}
