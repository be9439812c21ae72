package outbox.admin;

import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.model.State;
import outbox.store.files.Folder;
import outbox.store.tables.Transaction;
import outbox.store.tables.Writer;

/** The changes behind {@code retry} and {@code discard}, and the guards that they share with {@code amend}. */
public final class Changes {

    private Changes() {}

    /** Of a delivered operation, its reply and what {@code keep_delivered} has kept go. The receipt stays. */
    public record Discard(Selection selection) implements BulkChange.Change {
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
            return operation.isAbort() && operation.state() == State.PENDING && selection.ids() == null;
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
            Long lost = operation.awaits()
                    ? transaction.chains().lostParent(operation).orElse(null)
                    : null;
            if (lost != null && !selection.includes(transaction, lost)) {
                return "follows " + (lost == 0 ? "another" : "#" + lost)
                        + ", which is parked or gone. It comes back with that one; --force sends it without";
            }
            long later = operation.state() == State.DELIVERED
                    ? transaction.retention().lastKeptWrite(operation)
                    : 0;
            if (later > operation.lastId()
                    && operation.content().overwrites()
                    && !selection.includes(transaction, later)) {
                return "would put old data over that of #" + later
                        + ", a later write to its URL. Take that one too, or use --force";
            }
            for (long parent : operation.state() == State.DELIVERED && newKeys != null
                    ? transaction.chains().formerParents(operation.id(), true)
                    : List.<Long>of()) {
                if (selection.includes(transaction, parent)
                        || transaction
                                .operations()
                                .find(parent)
                                .filter(found -> found.state() != State.DELIVERED)
                                .isPresent()) {
                    return "has a value from the old reply to #" + parent
                            + ", which will get a new one. Enqueue it afresh with --bind, or use --force";
                }
            }
            return guard(operation, newKeys != null);
        }

        @Override
        public boolean takesDelivered() {
            return selection.filter().states().contains(State.DELIVERED);
        }

        @Override
        public void apply(Transaction transaction, Operation operation) {
            Writer writer = transaction.writer();
            if (force) {
                transaction.chains().abandonLostParents(operation);
            }
            Operation stored = operation.state() == State.DELIVERED
                    ? transaction.retention().replay(operation)
                    : transaction.operations().require(operation.id(), operation.state());
            if (newKeys != null) {
                writer.rekey(stored, newKeys).forEach(writer::revive);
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
