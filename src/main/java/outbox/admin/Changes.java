package outbox.admin;

import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.chain.Followers;
import outbox.chain.Parents;
import outbox.model.Action;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.model.Role;
import outbox.model.State;
import outbox.replay.Replay;
import outbox.store.files.Folder;
import outbox.store.tables.Transaction;
import outbox.store.tables.Writer;

/** The changes behind {@code retry} and {@code discard}, and the guards that they share with {@code amend}. */
public final class Changes {

    private Changes() {}

    /** Of a delivered operation, its reply and what {@code keep_delivered} has kept go. The receipt stays. */
    public record Discard(Selection selection) implements BulkChange.Change {
        @Override
        public Action action() {
            return Action.DISCARD;
        }

        @Override
        public boolean takesDelivered() {
            return selection.filter().states().contains(State.DELIVERED);
        }

        @Override
        public @Nullable String objection(Transaction transaction, Operation operation) {
            return operation.isReceipt() && !transaction.receipts().hasReply(operation) ? "is only a receipt" : null;
        }

        @Override
        public boolean isMoot(Operation operation) {
            return operation.isReceipt() && takesDelivered();
        }

        @Override
        public boolean ignores(Operation operation) {
            // A filter would otherwise take the aborts that it has just caused.
            return operation.role() == Role.ABORT && operation.state() == State.PENDING && selection.ids() == null;
        }

        @Override
        public void apply(Transaction transaction, Operation operation) {
            if (operation.state() == State.DELIVERED) {
                transaction.receipts().forgetReply(operation);
                if (!operation.isReceipt()) {
                    transaction.retention().release(operation);
                }
            } else {
                transaction.writer().remove(operation, Removal.DISCARDED);
            }
        }
    }

    /**
     * Back to pending.
     *
     * @param newKeys the source of new keys, or null to keep the old ones
     */
    public record Retry(Selection selection, @Nullable RandomGenerator newKeys, boolean force)
            implements BulkChange.Change {
        @Override
        public Action action() {
            return Action.RETRY;
        }

        @Override
        public @Nullable String objection(Transaction transaction, Operation operation) {
            if (operation.state() == State.PENDING
                    && !selection.filter().states().contains(State.PENDING)) {
                return "is pending, not parked; `outbox run --now` tries it at once";
            }
            if (operation.isReceipt()) {
                return "is delivered, and was not kept whole; see keep_delivered in " + Folder.CONFIG;
            }
            if (force) {
                return null;
            }
            Long lost = new Parents(transaction).firstLost(operation).orElse(null);
            if (lost != null && !selection.includes(transaction, lost)) {
                return "follows " + (lost == 0 ? "another" : "#" + lost)
                        + ", which is parked or gone. It comes back with that one; --force sends it without";
            }
            String ofReplay = operation.state() == State.DELIVERED
                    ? replay(transaction).objection(operation, newKeys != null)
                    : null;
            return ofReplay != null ? ofReplay : guard(operation, newKeys != null);
        }

        /** Only the receipts of what users have stored are worth an objection. */
        @Override
        public boolean ignores(Operation operation) {
            return selection.ids() == null && operation.isReceipt() && operation.role() != Role.USER;
        }

        private Replay replay(Transaction transaction) {
            return new Replay(transaction, id -> selection.includes(transaction, id));
        }

        @Override
        public boolean takesDelivered() {
            return selection.filter().states().contains(State.DELIVERED);
        }

        @Override
        public void apply(Transaction transaction, Operation operation) {
            Writer writer = transaction.writer();
            if (force) {
                new Followers(transaction).abandonLostParents(operation);
            }
            Operation stored = operation.state() == State.DELIVERED
                    ? replay(transaction).apply(operation)
                    : transaction.operations().require(operation.id(), operation.state());
            if (newKeys != null) {
                transaction.editor().rekey(stored, newKeys).forEach(writer::revive);
            } else if (operation.state() != State.DELIVERED) {
                writer.revive(stored);
            }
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
