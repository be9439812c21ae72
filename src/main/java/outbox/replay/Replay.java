package outbox.replay;

import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import outbox.chain.Parents;
import outbox.model.Operation;
import outbox.model.State;
import outbox.store.tables.Transaction;

/**
 * Puts delivered operations back in line.
 *
 * @param goesAlong whether the operation with an id is being sent again too
 */
public record Replay(Transaction transaction, LongPredicate goesAlong) {
    /** Why sending it again could do harm, as the end of a sentence about it; null if it could not. */
    public @Nullable String objection(Operation delivered, boolean newKey) {
        long later = delivered.content().overwrites() ? transaction.overwrites().lastKept(delivered) : 0;
        if (later > delivered.lastId() && !goesAlong.test(later)) {
            return "would put old data over that of #" + later
                    + ", a later write to its URL. Take that one too, or use --force";
        }
        if (!newKey) {
            return null;
        }
        for (long parent : new Parents(transaction).formerlyBound(delivered.id())) {
            if (goesAlong.test(parent) || isBackInLine(parent)) {
                return "has a value from the old reply to #" + parent
                        + ", which will get a new one. Enqueue it afresh with --bind, or use --force";
            }
        }
        return null;
    }

    /** Puts the operation back in line, and returns it as it now is. */
    public Operation apply(Operation delivered) {
        transaction.writer().replay(delivered);
        return transaction.operations().find(delivered.id()).orElseThrow();
    }

    private boolean isBackInLine(long id) {
        return transaction
                .operations()
                .find(id)
                .filter(found -> found.state() != State.DELIVERED)
                .isPresent();
    }
}
