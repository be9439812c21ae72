package outbox.runner;

import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Batch;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.policy.DestinationHealth;
import outbox.policy.Transition;
import outbox.store.Transaction;

/** Records an outcome: for the operation, and for its destination. */
final class Settlement {
    private Settlement() {}

    static void settle(StepContext turn, Claim claim, Outcome outcome) {
        Transaction transaction = turn.transaction;
        Operation claimed = claim.operation;
        RetryPolicy policy = claim.settings.retryPolicy();
        Destination destination = claimed.destination();

        DestinationHealth before = transaction.destinations().trouble(destination);
        DestinationHealth after = before.after(
                outcome, claimed.lane(), claim.trouble.failures(), policy, turn.now, turn.random.nextDouble());
        if (!before.isNone() || !after.isNone()) {
            transaction.destinations().set(destination, after);
        }
        turn.events.add(
                after.failures() > 0
                        ? new Event.Unreachable(destination, after.why())
                        : new Event.Reachable(destination));

        Transition step = Transition.after(
                claimed.delivery(),
                outcome,
                policy,
                before.charges(outcome, turn.now),
                turn.now,
                turn.random.nextDouble());
        Batch batch = claimed.batch();
        if (batch != null && splits(claim, outcome)) {
            int half = (batch.size() + 1) / 2;
            transaction
                    .transitions()
                    .split(
                            claimed,
                            step.delivery().revived(),
                            claim.memberIds.get(half - 1),
                            new Batch(Keys.random(turn.random), half, batch.frame()),
                            new Batch(Keys.random(turn.random), batch.size() - half, batch.frame()));
            return;
        }
        transaction.receipts().offer(claimed, outcome);
        turn.settle(claimed, step, outcome.reply());
    }

    /** Halves go under new keys, so a batch that may have been applied is never split. */
    private static boolean splits(Claim claim, Outcome outcome) {
        KindConfig.Batching batching = claim.settings.batching();
        return outcome.type() == Outcome.Type.REJECTED
                && outcome.is(Outcome.Mark.BAD_BODY)
                && claim.operation.unitSize() > 1
                && !claim.operation.delivery().unanswered()
                && (batching == null || batching.split());
    }
}
