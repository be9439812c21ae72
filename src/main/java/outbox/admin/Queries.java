package outbox.admin;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.model.Checkpoint;
import outbox.model.Filter;
import outbox.model.KeyTrace;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.runner.Blocker;
import outbox.runner.Survey;
import outbox.store.Store;
import outbox.store.tables.Transaction;

/** What listings and reports ask of a store. */
public final class Queries {
    /**
     * An operation, as it is shown.
     *
     * @param reply the start of the last; only where one operation was asked for, as is {@code checkpoint}
     */
    public record Entry(Operation operation, @Nullable Instant nextAttemptAt, Body reply, Checkpoint checkpoint) {}

    private Queries() {}

    /** Shows the matches to {@code reader} a page at a time, until it returns false. */
    public static void list(Store store, Filter filter, Predicate<List<Entry>> reader) {
        Selection.of(filter).eachPage(store, false, (transaction, page) -> entries(transaction, page, false), reader);
    }

    /** One entry, or none. */
    public static List<Entry> withId(Store store, long id) {
        return store.read(transaction ->
                entries(transaction, transaction.operations().find(id).stream().toList(), true));
    }

    /** By its own key, or by its batch's. */
    public static List<Entry> withKey(Store store, String key) {
        return store.read(
                transaction -> entries(transaction, transaction.operations().withKey(key), true));
    }

    /** Whether only a part of a delivered operation's reply ever arrived, or was read. */
    public static boolean hasPartialReply(Store store, long id) {
        return store.read(transaction -> transaction.operations().find(id).isPresent()
                && transaction.receipts().keptReply(id).isPartial());
    }

    public static List<KeyTrace> traces(Store store, String key) {
        return store.read(transaction -> transaction.knownKeys().traces(key));
    }

    /** How many pending operations the filter would take if it asked for those. */
    public static long pending(Store store, Filter filter) {
        if (!filter.search().errors().isEmpty() || !filter.reasons().isEmpty()) {
            return 0;
        }
        return store.read(transaction -> transaction.operations().count(filter.in(State.PENDING)));
    }

    /** Whether a new operation of the lane would have to wait: for an older one, or for the end of a pause. */
    public static boolean wouldWait(Store store, Lane lane, KindConfig kind) {
        return store.read(transaction -> transaction.meta().pauses().stopSending(lane.kind())
                || !transaction.lanes().of(lane).isEmpty()
                || (kind.strict() && transaction.operations().firstParked(lane, 0) != 0));
    }

    /** Pending or in flight, in these kinds, or with none in all. */
    public static long waiting(Store store, Set<String> kinds) {
        return store.read(transaction -> transaction.kinds().waiting(kinds));
    }

    /** Each kind that the store has seen, also if it is empty now. */
    public static List<String> kinds(Store store) {
        return store.read(transaction -> transaction.kinds().names());
    }

    /** How many are parked because a parent is. */
    public static long orphans(Store store) {
        return store.read(transaction -> transaction.operations().parkedAs(Reason.ORPHANED));
    }

    /** For a run that has ended. */
    public static List<Blocker> blockers(Store store, StoreConfig config, Instant now) {
        return store.read(transaction -> new Survey(transaction, config, now).blockers(false));
    }

    private static List<Entry> entries(Transaction transaction, List<Operation> operations, boolean replies) {
        List<Entry> entries = new ArrayList<>();
        for (Operation operation : operations) {
            Body reply = replies ? Body.of(transaction.operations().reply(operation)) : Body.EMPTY;
            entries.add(new Entry(
                    operation,
                    Survey.nextAttempt(transaction, operation),
                    reply,
                    replies ? transaction.checkpoints().of(operation.id()) : Checkpoint.NONE));
        }
        return entries;
    }
}
