package outbox.admin;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.model.State;
import outbox.store.tables.Transaction;
import outbox.store.tables.Writer;

/** The changes behind {@code retry} and {@code discard}, and the guards that they share with {@code amend}. */
public final class Changes {
    public static final BulkChange.Change DISCARD = new BulkChange.Change() {
        @Override
        public @Nullable String objection(Operation operation) {
            return null;
        }

        @Override
        public void apply(Transaction transaction, Operation operation) {
            transaction.writer().remove(operation, Removal.DISCARDED);
        }
    };

    private Changes() {}

    /**
     * Back to pending.
     *
     * @param newKeys the source of new keys, or null to keep the old ones
     */
    public record Retry(boolean pendingToo, @Nullable RandomGenerator newKeys, boolean force)
            implements BulkChange.Change {
        @Override
        public @Nullable String objection(Operation operation) {
            if (operation.state() == State.PENDING && !pendingToo) {
                return "is pending, not parked; `outbox run --now` tries it at once";
            }
            return force ? null : guard(operation, newKeys != null);
        }

        @Override
        public void apply(Transaction transaction, Operation operation) {
            Writer writer = transaction.writer();
            (newKeys == null ? List.of(operation) : writer.rekey(operation, newKeys)).forEach(writer::revive);
        }
    }

    /** Why sending the operation again could do harm; null if it could not. */
    public static @Nullable String guard(Operation operation, boolean newKey) {
        if (operation.delivery().superseded()) {
            return "is superseded: a later write to its URL may have been applied, and this one would put old"
                    + " data over new. Discard it, or use --force";
        }
        if (newKey && operation.delivery().unanswered()) {
            return "may have been applied, and under a new key it could be applied"
                    + " twice. Check the server, then use --force";
        }
        return null;
    }
}
