package outbox.admin;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.model.Action;
import outbox.model.Checkpoint;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.State;
import outbox.store.Store;
import outbox.store.tables.Transaction;
import outbox.util.Failure;

/** Applies an operator's change to many operations. Named ids are all checked first: one bad id changes nothing. */
public final class BulkChange {

    public interface Change {
        Action action();

        /** Why the operation must be left as it is, as the end of a sentence about it; null if it may change. */
        @Nullable
        String objection(Transaction transaction, Operation operation);

        /** Whether the operation is already as the change would have it, so that an objection is no failure. */
        default boolean isMoot(Operation operation) {
            return false;
        }

        /** Whether to pass over the operation without a word. */
        default boolean ignores(Operation operation) {
            return false;
        }

        default boolean takesDelivered() {
            return false;
        }

        /** Given one member of a stored batch, it changes them all. */
        void apply(Transaction transaction, Operation operation);
    }

    /**
     * What a change came to.
     *
     * @param firstObjection empty if nothing was refused
     */
    public record Report(long changed, long refused, String firstObjection) {}

    private record Page(List<Operation> changed, List<String> objections, Set<Long> carried) {}

    private final Store store;
    private final Selection selection;
    private final Change change;

    /** Members that have changed with their batch, and that the pages have yet to reach. */
    private final NavigableSet<Long> carried = new TreeSet<>();

    private long changed;
    private long refused;
    private String firstObjection = "";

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
        if (selection.ids() != null) {
            store.read(transaction -> checkAll(transaction, requireNonNull(selection.ids())));
        }
        selection.eachPage(store, !dryRun, (transaction, found) -> page(transaction, found, dryRun), page -> {
            carried.addAll(page.carried);
            for (Operation operation : page.changed) {
                changed += operation.unitSize();
                carried.headSet(operation.id(), true).clear();
                onChanged.accept(operation);
            }
            if (refused == 0 && !page.objections.isEmpty()) {
                firstObjection = page.objections.get(0);
            }
            refused += page.objections.size();
            return true;
        });
        return new Report(changed, refused, firstObjection);
    }

    private Page page(Transaction transaction, List<Operation> found, boolean dryRun) {
        Page page = new Page(new ArrayList<>(), new ArrayList<>(), new HashSet<>());
        for (Operation operation : found) {
            if (carried.contains(operation.id())
                    || page.carried.contains(operation.id())
                    || change.ignores(operation)) {
                continue;
            }
            String objection = objection(change, transaction, operation);
            if (objection != null) {
                if (!change.isMoot(operation)) {
                    page.objections.add(objection);
                }
                continue;
            }
            page.changed.add(operation);
            if (operation.batch() != null) {
                transaction.members().offerBatch(operation, null, member -> {
                    page.carried.add(member.id());
                    return true;
                });
            }
            if (!dryRun) {
                apply(change, transaction, operation);
            }
        }
        return page;
    }

    /** For an operation to which there is no {@link #objection}. */
    static void apply(Change change, Transaction transaction, Operation operation) {
        boolean claimed = operation.state() == State.IN_FLIGHT;
        change.apply(transaction, claimed ? transaction.writer().interrupt(operation) : operation);
        transaction
                .events()
                .add(new Event.Commanded(
                        change.action(), operation.lane().kind(), operation.unitSize(), "last: #" + operation.id()));
    }

    private boolean checkAll(Transaction transaction, Set<Long> ids) {
        for (long id : ids) {
            Operation operation = transaction
                    .operations()
                    .find(id)
                    .orElseThrow(() -> new Failure(
                            Failure.Type.MISSING, "there is no operation #" + id + "; nothing was changed"));
            String objection = objection(change, transaction, operation);
            if (objection != null && !change.isMoot(operation)) {
                throw Failure.data(objection + ". Nothing was changed.");
            }
        }
        return true;
    }

    /**
     * Whether the piece in flight cannot be the last. The next is claimed as this one ends, so waiting for the
     * operation to be pending would not help.
     */
    private static boolean isAmidUpload(Transaction transaction, Operation operation) {
        Checkpoint checkpoint = transaction.checkpoints().of(operation.id());
        return checkpoint.isCreated()
                && !checkpoint.mayComplete(operation.content().bodyOrEmpty().length());
    }

    private static String alreadyDelivered(Change change, Operation operation) {
        if (change instanceof Changes.Retry && !operation.isReceipt()) {
            return "is already delivered; add --state delivered to send it again";
        }
        return "is already delivered";
    }

    /** A sentence that names the operation; null if it may change. */
    static @Nullable String objection(Change change, Transaction transaction, Operation operation) {
        String objection = switch (operation.state()) {
            case DELIVERED ->
                change.takesDelivered()
                        ? change.objection(transaction, operation)
                        : alreadyDelivered(change, operation);
            case IN_FLIGHT ->
                isAmidUpload(transaction, operation)
                        ? change.objection(transaction, operation.with(State.PENDING, operation.delivery()))
                        : "is in flight; wait for the attempt to end, or see `outbox recover --help`";
            case PENDING, PARKED -> change.objection(transaction, operation);
        };
        return objection == null ? null : "#" + operation.id() + " " + objection;
    }
}
