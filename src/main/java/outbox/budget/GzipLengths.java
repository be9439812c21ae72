package outbox.budget;

import java.util.OptionalLong;
import outbox.model.Operation;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** What large bodies come to once compressed, so that one that waits on a budget is measured only once. */
public final class GzipLengths {
    private final Sql sql;

    GzipLengths(Sql sql) {
        this.sql = sql;
    }

    /** Empty until this very body has been measured. */
    public OptionalLong of(Operation operation) {
        String stored = sql.first(
                        "SELECT coalesce(checkpoint, '') FROM operation WHERE id = ?", Row::text, operation.id())
                .orElse("");
        String prefix = prefix(operation);
        return stored.matches(prefix + "\\d{1,18}")
                ? OptionalLong.of(Long.parseLong(stored.substring(prefix.length())))
                : OptionalLong.empty();
    }

    /** A kind that compresses sends no pieces, so the length takes the place of a checkpoint. */
    public void set(Operation operation, long length) {
        sql.update("UPDATE operation SET checkpoint = ? WHERE id = ?", prefix(operation) + length, operation.id());
    }

    private static String prefix(Operation operation) {
        return "gzip " + operation.checksum().body() + " ";
    }
}
