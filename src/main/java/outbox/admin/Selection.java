package outbox.admin;

import java.util.List;
import java.util.SortedSet;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.store.Store;
import outbox.store.tables.Transaction;

/** The operations that a command means: ids, or else a filter. */
public record Selection(@Nullable SortedSet<Long> ids, Filter filter) {
    private static final int PAGE = 100;

    public static Selection of(Filter filter) {
        return new Selection(null, filter);
    }

    boolean includes(Transaction transaction, long id) {
        return ids != null ? ids.contains(id) : transaction.operations().matches(filter, id);
    }

    /**
     * Goes through them in order of id, a few to each transaction. That bounds memory, works on a full disk, and lets a
     * runner get between.
     *
     * @param then gets what {@code work} returned, once the transaction is over, and says whether to go on
     */
    <T> void eachPage(
            Store store, boolean writes, BiFunction<Transaction, List<Operation>, T> work, Predicate<T> then) {
        record Page<R>(long lastId, R result) {}
        for (long last = 0; ; ) {
            long after = last;
            Function<Transaction, Page<T>> next = transaction -> {
                List<Operation> found = ids == null
                        ? transaction.operations().page(filter, after, PAGE)
                        : ids.tailSet(after + 1).stream()
                                .flatMap(id -> transaction.operations().find(id).stream())
                                .limit(PAGE)
                                .toList();
                return new Page<>(
                        found.isEmpty() ? 0 : found.get(found.size() - 1).id(), work.apply(transaction, found));
            };
            Page<T> page = writes ? store.write(next) : store.read(next);
            if (page.lastId == 0 || !then.test(page.result)) {
                return;
            }
            last = page.lastId;
        }
    }
}
