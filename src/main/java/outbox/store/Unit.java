package outbox.store;

import org.jspecify.annotations.Nullable;
import outbox.model.Operation;
import outbox.store.sqlite.Sql;

/** A statement about what moves as one: an operation, or the whole stored batch that it is in. */
final class Unit {
    private final String forOne;
    private final String forBatch;

    /**
     * In {@code template}, "$UNIT" stands for the condition. It takes the first parameter, so the others begin at ?2.
     */
    Unit(String template) {
        forOne = template.replace("$UNIT", "id = ?1");
        forBatch = template.replace("$UNIT", "batch_key = ?1");
    }

    /** Returns the number of rows changed. */
    int update(Sql sql, Operation operation, @Nullable Object... more) {
        @Nullable Object[] arguments = new Object[more.length + 1];
        arguments[0] =
                operation.batch() == null ? operation.id() : operation.batch().key();
        System.arraycopy(more, 0, arguments, 1, more.length);
        return sql.update(operation.batch() == null ? forOne : forBatch, arguments);
    }
}
