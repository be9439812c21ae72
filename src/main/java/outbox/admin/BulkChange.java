package outbox.admin;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.store.Store;
import outbox.store.Transaction;
import outbox.util.Failure;

/**
 * Applies an operator's change to many operations. It commits a few at a time, in order of id, so that it works on a
 * full disk and beside a runner. Named ids are all checked first: one bad id changes nothing.
 */
public final class BulkChange {
    /** Ids, or else a filter. */
    public record Selection(@Nullable SortedSet<Long> ids, Filter filter) {}

    public interface Change {
        /** Why the operation must be left as it is, as the end of a sentence about it; null if it may change. */
        @Nullable
        String objection(Operation operation);

        /** Given one member of a stored batch, it changes them all. */
        void apply(Transaction transaction, Operation operation);
    }

    /**
     * What a change came to.
     *
     * @param firstObjection empty if nothing was refused
     */
    public record Report(long changed, long refused, String firstObjection) {}

    private record Page(long lastId, List<Operation> changed, List<String> objections, Set<Long> carried) {}

    private static final int PAGE = 100;

    private final Store store;
    private final Selection selection;
    private final Change change;

    /** Members that have changed with their batch, and that the pages have yet to reach. */
    private final NavigableSet<Long> carried = new TreeSet<>();

    public BulkChange(Store store, Selection selection, Change change) {
        this.store = store;
        this.selection = selection;
        this.change = change;
    }

    /**
     * Makes the change, or on a dry run only checks it.
     *
     * @param onChanged told of each operation, or one member of each batch, as it was before the change
     */
    public Report run(boolean dryRun, Consumer<Operation> onChanged) {
        if (selection.ids != null) {
            store.read(transaction -> checkAll(transaction, selection.ids));
        }
        long changed = 0;
        long refused = 0;
        String firstObjection = "";
        for (long after = 0; ; ) {
            long from = after;
            Function<Transaction, Page> work = transaction -> page(transaction, from, dryRun);
            Page page = dryRun ? store.read(work) : store.write(work);
            if (page.lastId == after) {
                return new Report(changed, refused, firstObjection);
            }
            after = page.lastId;
            carried.addAll(page.carried);
            carried.headSet(after, true).clear();
            for (Operation operation : page.changed) {
                changed += operation.unitSize();
                onChanged.accept(operation);
            }
            if (refused == 0 && !page.objections.isEmpty()) {
                firstObjection = page.objections.get(0);
            }
            refused += page.objections.size();
        }
    }

    private boolean checkAll(Transaction transaction, Set<Long> ids) {
        for (long id : ids) {
            Operation operation = transaction
                    .operations()
                    .find(id)
                    .orElseThrow(() -> new Failure(
                            Failure.Type.MISSING, "there is no operation #" + id + "; nothing was changed"));
            String objection = objection(operation);
            if (objection != null) {
                throw Failure.data(objection + ". Nothing was changed.");
            }
        }
        return true;
    }

    private Page page(Transaction transaction, long after, boolean dryRun) {
        List<Long> ids = selection.ids != null
                ? selection.ids.tailSet(after + 1).stream().limit(PAGE).toList()
                : transaction.operations().page(selection.filter, after, PAGE).stream()
                        .map(Operation::id)
                        .toList();
        Page page = new Page(
                ids.isEmpty() ? after : ids.get(ids.size() - 1), new ArrayList<>(), new ArrayList<>(), new HashSet<>());
        for (long id : ids) {
            Operation operation = carried.contains(id) || page.carried.contains(id)
                    ? null
                    : transaction.operations().unfinished(id).orElse(null);
            if (operation == null) {
                continue;
            }
            String objection = objection(operation);
            if (objection != null) {
                page.objections.add(objection);
                continue;
            }
            page.changed.add(operation);
            if (operation.batch() != null) {
                page.carried.addAll(transaction.members().ids(operation.batch()));
            }
            if (!dryRun) {
                change.apply(transaction, operation);
            }
        }
        return page;
    }

    private @Nullable String objection(Operation operation) {
        String objection = switch (operation.state()) {
            case DELIVERED -> "is already delivered";
            case IN_FLIGHT -> "is in flight; wait for the attempt to end, or see `outbox recover --help`";
            case PENDING, PARKED -> change.objection(operation);
        };
        return objection == null ? null : "#" + operation.id() + " " + objection;
    }
}
