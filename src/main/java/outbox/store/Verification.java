package outbox.store;

import java.util.ArrayList;
import java.util.List;
import outbox.model.Filter;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** Checks the whole store. Damage to the file sets off a salvage; a body that fails its checksum is parked. */
public final class Verification {
    public static final String BAD_CHECKSUM = "the stored body is damaged: it fails its checksum";

    public record Result(long checked, List<Long> spoiled) {}

    private static final int PAGE = 100;

    private Verification() {}

    public static Result run(Store store) {
        store.read(transaction -> {
            if (!isSound(transaction.sql)) {
                throw new SqlError("it fails SQLite's integrity check");
            }
            if (!LaneIndexRebuild.agree(transaction.sql)) {
                throw new SqlError("its lanes or counts disagree with its operations");
            }
            return true;
        });
        long checked = 0;
        List<Long> spoiled = new ArrayList<>();
        long last = 0;
        while (true) {
            long after = last;
            List<Operation> page =
                    store.read(transaction -> transaction.operations().page(Filter.of(Filter.UNFINISHED), after, PAGE));
            if (page.isEmpty()) {
                return new Result(checked, spoiled);
            }
            for (Operation operation : page) {
                if (!Members.Member.of(operation).isIntact()
                        && store.write(transaction -> parkIfSpoiled(transaction, operation.id()))) {
                    spoiled.add(operation.id());
                }
                last = operation.id();
                checked++;
            }
        }
    }

    static boolean isSound(Sql sql) {
        return sql.first("PRAGMA integrity_check(1)", Row::text).orElse("").equals("ok") && hasOurSchema(sql);
    }

    /** Looks again, since the operation may have moved on. The runner deals with one in flight or in a batch. */
    private static boolean parkIfSpoiled(Transaction transaction, long id) {
        Operation operation = transaction.operations().unfinished(id).orElse(null);
        if (operation == null || Members.Member.of(operation).isIntact()) {
            return false;
        }
        if (operation.state() != State.IN_FLIGHT && operation.batch() == null) {
            transaction.transitions().park(operation, operation.delivery().parked(Reason.INVALID, BAD_CHECKSUM));
        }
        return true;
    }

    private static boolean hasOurSchema(Sql sql) {
        String query = "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL";
        try (Sql fresh = Sql.inMemory()) {
            Schema.migrate(fresh);
            return sql.list(query, Row::text).containsAll(fresh.list(query, Row::text));
        }
    }
}
