package outbox.runner;

import outbox.config.KindConfig;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Attempted;
import outbox.policy.LaneOrder;
import outbox.store.tables.Transaction;

/** Answers the rules' questions about the operations around one that was claimed. */
record StoredBacklog(Transaction transaction, Operation claimed, KindConfig config) implements Attempted.Backlog {
    @Override
    public long waiting() {
        return transaction.kinds().counts(claimed.lane().kind()).waiting();
    }

    /** An upload that the server has created has shown that too. */
    @Override
    public boolean addressWorked() {
        return transaction.receipts().addressWorked(claimed)
                || transaction.checkpoints().of(claimed.id()).isCreated();
    }

    @Override
    public long firstFrom(long id) {
        long head = transaction.lanes().of(claimed.lane()).head();
        LaneOrder.Waiting first =
                transaction.lanes().queue(claimed.lane(), head).from(id);
        return first == null ? 0 : first.id();
    }

    @Override
    public boolean overwritesOlder(long id) {
        Operation later = transaction.operations().require(id, State.PENDING);
        return config.overwrites(later.content())
                && !transaction.operations().waitingBefore(later).isEmpty();
    }

    @Override
    public boolean hasUntriedLane() {
        for (LaneState lane : transaction.lanes().fronts(claimed.destination(), Long.MAX_VALUE)) {
            if (!lane.hasWait() && !(config.waitsBehindParked() && lane.front().behind())) {
                return true;
            }
        }
        return false;
    }
}
