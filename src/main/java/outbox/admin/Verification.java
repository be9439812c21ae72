package outbox.admin;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.store.Store;
import outbox.store.tables.Transaction;

/**
 * What a check of the whole store found.
 *
 * @param damaged the operations that fail their checksum, each with the reason
 */
public record Verification(long checked, Map<Long, String> damaged) {
    /** Damage to the file sets off a salvage. A damaged request is parked. */
    public static Verification run(Store store) {
        store.audit();
        AtomicLong checked = new AtomicLong();
        Map<Long, String> damaged = new TreeMap<>();
        Selection.of(Filter.of(Filter.UNFINISHED)).eachPage(store, false, (transaction, page) -> page, page -> {
            for (Operation operation : page) {
                if (operation.damage() != null) {
                    store.write(transaction -> parkIfDamaged(transaction, operation.id()))
                            .ifPresent(why -> damaged.put(operation.id(), why));
                }
            }
            checked.addAndGet(page.size());
            return true;
        });
        return new Verification(checked.get(), damaged);
    }

    /** Looks again, since the operation may have moved on. The runner deals with one in flight or in a batch. */
    private static Optional<String> parkIfDamaged(Transaction transaction, long id) {
        Operation operation = transaction.operations().find(id).orElse(null);
        String damage = operation == null || operation.state() == State.DELIVERED ? null : operation.damage();
        if (operation != null && damage != null && operation.state() != State.IN_FLIGHT && operation.batch() == null) {
            transaction.writer().park(operation, Reason.INVALID, damage);
        }
        return Optional.ofNullable(damage);
    }
}
