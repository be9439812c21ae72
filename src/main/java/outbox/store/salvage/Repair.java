package outbox.store.salvage;

import java.util.List;
import outbox.model.Event;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Consistency;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;
import outbox.util.Clock;

/** Makes a working queue of the rows that a salvage has saved, once they are in the current format. */
public final class Repair {
    private static final int PAGE = 50;

    private final Folder folder;
    private final Clock clock;
    private final Feature.Factory features;

    public Repair(Folder folder, Clock clock, Feature.Factory features) {
        this.folder = folder;
        this.clock = clock;
        this.features = features;
    }

    /** One commit, which can be repeated. {@code report} is what the log is to say of the salvage. */
    public void run(Sql sql, String report) {
        new Transaction(sql, folder, false, features).write(() -> false, transaction -> {
            Consistency.rebuild(sql, clock.now());
            // The features rebuild their own tables when they hear this.
            transaction.events().add(new Event.Salvaged(report));
            parkTheDamaged(transaction);
            return true;
        });
    }

    /** An operation whose address is damaged might otherwise wait for that address for ever. */
    private static void parkTheDamaged(Transaction transaction) {
        Filter unfinished = Filter.of(Filter.UNFINISHED);
        List<Operation> page = transaction.operations().page(unfinished, 0, PAGE);
        while (!page.isEmpty()) {
            for (Operation operation : page) {
                parkIfDamaged(transaction, operation);
            }
            page = transaction
                    .operations()
                    .page(unfinished, page.get(page.size() - 1).id(), PAGE);
        }
    }

    private static void parkIfDamaged(Transaction transaction, Operation operation) {
        if (operation.state() != State.PENDING || operation.unitId() != operation.id()) {
            return;
        }
        String damage = operation.damage();
        if (damage != null) {
            transaction.writer().park(operation, Reason.INVALID, damage);
        }
    }
}
