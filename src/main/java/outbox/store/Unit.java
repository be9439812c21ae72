package outbox.store;

import java.util.List;
import outbox.operation.Operation;

/** What moves as one: an operation, or the whole stored batch that it is in. */
final class Unit {
    private Unit() {}

    /** A condition that takes {@link #argument} as ?1. */
    static String where(Operation operation) {
        return operation.batch() == null ? " WHERE id = ?1" : " WHERE batch_key = ?1";
    }

    static Object argument(Operation operation) {
        return operation.batch() == null ? operation.id() : operation.batch().key();
    }

    /** Deletes it, and returns how many operations that was. The caller refreshes the lane. */
    static int delete(Transaction transaction, Operation operation) {
        List<long[]> deleted = transaction.sql.list(
                "SELECT id, body_length, body IS NULL FROM operation" + where(operation),
                row -> new long[] {row.number(), row.number(), row.number()},
                argument(operation));
        long bytes = 0;
        for (long[] row : deleted) {
            bytes += row[1];
            if (row[1] > 0 && row[2] != 0) {
                transaction.chunks().delete(row[0]);
            }
        }
        transaction.sql.update("DELETE FROM operation" + where(operation), argument(operation));
        transaction.kinds().removed(operation.lane().kind(), operation.state(), deleted.size(), bytes);
        return deleted.size();
    }
}
