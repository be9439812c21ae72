package outbox.budget;

import outbox.body.Gzip;
import outbox.model.Operation;
import outbox.store.tables.Transaction;

/** What bodies come to once compressed, so that one that waits on a budget is measured only once. */
record GzipLengths(Transaction transaction) {
    /** A reader cannot store what it measures, and gets zero for a body that no runner has looked at yet. */
    long of(Operation operation) {
        long known = transaction.sql.number("SELECT gzip_length FROM operation WHERE id = ?", operation.id());
        if (known != 0 || !transaction.mayWrite() || operation.damage() != null) {
            return known;
        }
        long length = Gzip.of(operation.content().bodyOrEmpty()).length();
        transaction.sql.update("UPDATE operation SET gzip_length = ? WHERE id = ?", length, operation.id());
        return length;
    }
}
