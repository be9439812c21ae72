package outbox.store.tables;

import java.util.ArrayList;
import java.util.List;
import outbox.body.Body;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.sqlite.Sql;

/**
 * Inserts the operations that use no feature, several to a statement. Each statement opens every index, and each value
 * is a call into SQLite, so rows that share a statement and most of their values cost far less. Rows that are held here
 * are inserted before any other statement runs.
 */
final class PlainRows {
    private static final int TOGETHER = 20;
    private static final String INSERT = "INSERT OR FAIL INTO operation (kind, grp, enqueued_at, origin, method, url,"
            + " headers, json, id, key, checksum, body_checksum, body_length, body, spare) VALUES ";

    /** A bare "?" takes the next number that is free. */
    private static final String ROW =
            "(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?, ?, ?, ?, ?, ?, zeroblob(" + Spare.BYTES + "))";

    private static final String INSERT_ONE = INSERT + ROW;
    private static final String INSERT_TOGETHER = INSERT_ONE + (", " + ROW).repeat(TOGETHER - 1);

    private final Sql sql;
    private final Runnable insertHeld = this::insertHeld;
    private final List<Operation> held = new ArrayList<>();
    private List<Object> sharedByHeld = List.of();

    PlainRows(Sql sql) {
        this.sql = sql;
    }

    /** Whether its body is small, and every column of a feature keeps its default. */
    static boolean takes(Operation operation) {
        Body body = operation.content().body();
        return body != null
                && body.length() <= BodyFiles.INLINE_BYTES
                && operation.role() == Role.USER
                && operation.batch() == null
                && operation.expiry().isDefault()
                && operation.content().options().text().isEmpty()
                && !operation.content().overwrites();
    }

    void add(Operation operation) {
        List<Object> shared = shared(operation);
        if (held.size() == TOGETHER || !shared.equals(sharedByHeld)) {
            insertHeld();
        }
        sharedByHeld = shared;
        held.add(operation);
        sql.defer(insertHeld);
    }

    private void insertHeld() {
        List<Operation> operations = List.copyOf(held);
        held.clear();
        if (operations.size() == TOGETHER) {
            insert(INSERT_TOGETHER, operations);
        } else {
            for (Operation operation : operations) {
                insert(INSERT_ONE, List.of(operation));
            }
        }
    }

    private void insert(String statement, List<Operation> operations) {
        List<Object> values = new ArrayList<>(sharedByHeld);
        for (Operation operation : operations) {
            byte[] body = operation.content().bodyOrEmpty().bytes();
            values.add(operation.id());
            values.add(operation.key());
            values.add(OperationRows.storedChecksum(operation));
            values.add(operation.checksum().body());
            values.add(body.length);
            values.add(body);
        }
        sql.update(statement, values);
    }

    private static List<Object> shared(Operation operation) {
        Content content = operation.content();
        return List.of(
                operation.lane(),
                operation.enqueuedAt(),
                operation.origin(),
                content.method(),
                content.url(),
                content.headers().text(),
                operation.json());
    }
}
