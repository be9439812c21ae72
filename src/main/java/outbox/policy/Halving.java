package outbox.policy;

import outbox.config.KindConfig;
import outbox.model.Operation;
import outbox.model.Outcome;

/** When a batch is halved, so that its good members may go without its bad ones. */
public final class Halving {
    private Halving() {}

    /** A 500 is trusted to mean a rollback, so it does not mark a batch that may have to be halved. */
    public static Outcome trustingRollback(Outcome outcome, Operation claimed, KindConfig config) {
        boolean trusted = outcome.isOwnError() && config.retryPolicy().keyLifetime() == null;
        return trusted && isPossible(claimed, config) ? outcome.without(Outcome.Mark.UNANSWERED) : outcome;
    }

    public static boolean isDue(Attempted attempt, Verdict verdict) {
        Outcome outcome = attempt.outcome();
        if (!isPossible(attempt.claimed(), attempt.config()) || outcome.is(Outcome.Mark.UNANSWERED)) {
            return false;
        }
        if (verdict == Verdict.REJECTED) {
            return outcome.is(Outcome.Mark.BAD_BODY);
        }
        return verdict == Verdict.AT_FAULT && outcome.isOwnError() && outcome.type() == Outcome.Type.RETRY;
    }

    /** Halves go under new keys, so a batch that may have been applied stays whole. */
    private static boolean isPossible(Operation claimed, KindConfig config) {
        KindConfig.Batching batching = config.batching();
        return claimed.unitSize() > 1 && !claimed.delivery().unanswered() && (batching == null || batching.split());
    }
}
