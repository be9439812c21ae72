package outbox.room;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import outbox.config.StoreConfig;
import outbox.model.KindCounts;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.model.State;
import outbox.store.tables.Transaction;

/** Operations that are to make way for a new one. They are chosen first, so that a refusal removes none. */
public final class Victims {
    private final Transaction transaction;
    private final StoreConfig config;
    private final Map<Long, Removal> chosen = new LinkedHashMap<>();
    private KindCounts counts = KindCounts.NONE;
    private long room;

    Victims(Transaction transaction, StoreConfig config) {
        this.config = config;
        this.transaction = transaction;
    }

    /** Takes it only if it is pending outside any batch. */
    public void offerToReplace(Operation operation) {
        if (operation.state() == State.PENDING && operation.batch() == null) {
            choose(operation, Removal.REPLACED);
        }
    }

    /**
     * Says whether it took it. A batch that may have been applied cannot be changed, so it goes whole. While it is its
     * lane's oldest it stays, as does whatever is in flight.
     */
    boolean offerToDrop(Operation operation) {
        if (operation.state() == State.IN_FLIGHT) {
            return false;
        }
        if (!goesWhole(operation)) {
            choose(operation, Removal.DROPPED);
            return true;
        }
        if (transaction.lanes().of(operation.lane()).head() == operation.unitId()) {
            return false;
        }
        if (!chosen.containsKey(operation.id())) {
            transaction.operations().unit(operation).forEach(member -> choose(member, Removal.DROPPED));
        }
        return true;
    }

    private static boolean goesWhole(Operation operation) {
        return operation.batch() != null && operation.delivery().unanswered();
    }

    int count() {
        return chosen.size();
    }

    /** What they count for against their kind's caps. */
    KindCounts counts() {
        return counts;
    }

    /** What they take of the store. */
    long room() {
        return room;
    }

    /** Returns how many were dropped rather than replaced. */
    int remove() {
        for (Map.Entry<Long, Removal> victim : chosen.entrySet()) {
            Operation operation = transaction.operations().find(victim.getKey()).orElse(null);
            if (operation == null) {
                // It went with its batch.
                continue;
            }
            if (operation.batch() != null && !goesWhole(operation)) {
                transaction.editor().dissolveBatch(operation);
                operation = transaction.operations().find(victim.getKey()).orElseThrow();
            }
            transaction.writer().remove(operation, victim.getValue());
        }
        return Collections.frequency(chosen.values(), Removal.DROPPED);
    }

    private void choose(Operation operation, Removal removal) {
        if (chosen.putIfAbsent(operation.id(), removal) == null) {
            counts = counts.plus(KindCounts.of(
                    operation.state(), 1, operation.content().bodyOrEmpty().length()));
            room += FreeRoom.roomOf(operation, config);
        }
    }
}
