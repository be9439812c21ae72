package outbox.store.tables;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.request.Content;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** The statements behind {@link Writer}. They change operations and batches, and leave lanes and counts to it. */
final class OperationRows {
    /**
     * What a unit held before its bodies were let go.
     *
     * @param waiters the scratch files in which its reply is expected
     */
    record Contents(List<Long> ids, long bytes, List<Long> waiters) {
        int count() {
            return ids.size();
        }
    }

    /**
     * What a delivered operation's row has in place of its request.
     *
     * @param repack the row is stored anew
     */
    record Receipt(long number, String url, String headers, long address, boolean repack) {
        List<Object> values() {
            return List.of(number, url, headers, address);
        }
    }

    private static final String BODY = "body_length, body_file, body";
    private static final String PROGRESS = "(" + OperationReader.PROGRESS
            + ", reply, reply_head) = (?, ?, ?, ?, ?, ?, ?, ?, ?, coalesce(?, reply), ?) WHERE id = ?";
    private static final String SET_PROGRESS = "UPDATE operation SET spare = NULL, " + PROGRESS;
    private static final String SET_BATCH_PROGRESS = "UPDATE batch SET " + PROGRESS;
    private static final String EMPTIED =
            "(checksum, options, checkpoint, kept_until, body_length, body_file, body, spare) = (0, '', NULL, NULL, NULL, NULL, NULL, NULL)";
    private static final String UNIT_RECEIPT =
            "(receipt, url, headers, address) = (?7, ?8, ?9, ?10), " + EMPTIED + " WHERE " + Members.UNIT;
    private static final String STRIP_UNIT = "UPDATE operation INDEXED BY in_lane SET " + UNIT_RECEIPT;
    /** Setting the id stores the row anew. */
    private static final String REPACK_UNIT = "UPDATE operation INDEXED BY in_lane SET id = id, " + UNIT_RECEIPT;

    private static final String STRIP_WITH_PROGRESS =
            "UPDATE operation SET (receipt, url, headers, address) = (?, ?, ?, ?), " + EMPTIED + ", " + PROGRESS;
    private static final String REQUEST =
            "key, origin, method, url, headers, options, awaits, target, json, checksum, body_checksum";

    private static final String INSERT =
            "INSERT OR FAIL INTO operation (id, kind, grp, role, batch, enqueued_at, ttl, ttl_waived, ttl_restarted_at, "
                    + REQUEST + ", " + BODY
                    + ", spare) VALUES (?" + ", ?".repeat(22) + ", zeroblob(" + Spare.BYTES + "))";

    private final Transaction transaction;
    private final Sql sql;

    OperationRows(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** As pending, and without its progress. */
    void insert(Operation operation) {
        if (PlainRows.takes(operation)) {
            transaction.plainRows.add(operation);
            return;
        }
        Expiry expiry = operation.expiry();
        Long batch = operation.batch() == null ? null : operation.batch().id();
        sql.update(
                INSERT,
                operation.id(),
                operation.lane(),
                operation.role() == Role.USER ? null : operation.role(),
                batch,
                operation.enqueuedAt(),
                expiry.ttl(),
                expiry.waived(),
                expiry.restartedAt(),
                request(operation),
                body(operation.content().body()));
    }

    void setRequest(Operation operation) {
        sql.update(
                "UPDATE operation SET first_key = coalesce(first_key, nullif(key, ?)), (" + REQUEST + ") = (?"
                        + ", ?".repeat(10) + ") WHERE id = ?",
                operation.key(),
                request(operation),
                operation.id());
    }

    void setBody(Operation operation) {
        sql.update(
                "UPDATE operation SET (gzip_length, " + BODY + ") = (NULL, ?, ?, ?) WHERE id = ?",
                body(operation.content().body()),
                operation.id());
    }

    /** In the batch's row if it has one. A null {@code reply} leaves the last. */
    void setProgress(Operation operation, DeliveryState delivery, Receipts.@Nullable Excerpt reply) {
        sql.update(
                operation.batch() == null ? SET_PROGRESS : SET_BATCH_PROGRESS,
                progress(delivery, reply),
                operation.unitId());
    }

    /** The unit's rows stay as receipts. */
    void strip(Operation unit, Receipt receipt) {
        sql.update(receipt.repack() ? REPACK_UNIT : STRIP_UNIT, Members.unit(unit), receipt.values());
    }

    /** As {@link #strip} and {@link #setProgress}, but a row that takes both is written once. */
    void stripWithProgress(Operation unit, Receipt receipt, DeliveryState delivery, Receipts.Excerpt reply) {
        if (unit.batch() != null || receipt.repack()) {
            strip(unit, receipt);
            setProgress(unit, delivery, reply);
        } else {

            sql.update(STRIP_WITH_PROGRESS, receipt.values(), progress(delivery, reply), unit.id());
        }
    }

    /** Changes each operation of the unit, and returns how many that was. The values are ?7 and on. */
    int setAll(Operation operation, String assignments, @Nullable Object... values) {
        String update = "UPDATE operation INDEXED BY in_lane SET " + assignments + " WHERE " + Members.UNIT;
        return sql.update(update, Members.unit(operation), Arrays.asList(values));
    }

    void putBatch(Batch batch) {
        sql.update(
                """
                INSERT INTO batch (id, last, key, size, format, copy) VALUES (?1, ?2, ?3, ?4, ?5, hex(?3 || ?5))
                ON CONFLICT DO UPDATE SET (last, key, size, format, copy) = (?2, ?3, ?4, ?5, excluded.copy)
                """,
                batch.id(),
                batch.lastId(),
                batch.key(),
                batch.size(),
                batch.format().text());
    }

    /** Makes members of those in the batch's range that wait as {@code head} does. Returns how many that was. */
    int join(Operation head, Batch batch) {
        putBatch(batch);
        Long before = head.batch() == null ? null : head.batch().id();
        return sql.update("""
                UPDATE operation INDEXED BY in_lane SET batch = ?3, spare = zeroblob(?6)

                WHERE kind = ?1 AND grp = ?2 AND parked = 0 AND id BETWEEN ?3 AND ?4 AND batch IS ?5 AND delivered = 0
                """, head.lane(), batch.id(), batch.lastId(), before, Spare.MEMBER_BYTES);
    }

    void deleteBatch(Batch batch) {
        sql.update("DELETE FROM batch WHERE id = ?", batch.id());
    }

    void delete(Operation operation) {
        transaction.meta().saveLastId();

        sql.update("DELETE FROM operation INDEXED BY in_lane WHERE " + Members.UNIT, Members.unit(operation));
        if (operation.batch() != null) {
            deleteBatch(operation.batch());
        }
    }

    /** With {@code release}, the unit's body files go once this commits. */
    Contents contents(Operation operation, boolean release) {
        List<Long> ids = new ArrayList<>();
        List<Long> waiters = new ArrayList<>();
        String query =
                "SELECT id, body_length, body_file, reply_to FROM operation INDEXED BY in_lane WHERE " + Members.UNIT;
        Function<Row, Long> reader = row -> {
            ids.add(row.number());
            long length = row.number();
            Long file = row.numberOrNull();
            if (file != null && release) {
                transaction.bodyFiles.remove(file);
                addFileBytes(-length);
            }
            Long waiter = row.numberOrNull();
            if (waiter != null) {
                waiters.add(waiter);
            }
            return length;
        };
        List<Long> lengths = sql.list(query, reader, Members.unit(operation));
        long bytes = 0;
        for (long length : lengths) {
            bytes += length;
        }
        return new Contents(ids, bytes, waiters);
    }

    /** Where room is short, the record has only what the spare held room for. */
    private List<@Nullable Object> progress(DeliveryState delivery, Receipts.@Nullable Excerpt reply) {
        DeliveryState.LastAttempt last = delivery.last();
        boolean brief = !Spare.holds(last) && transaction.isShortOfRoom();

        return Arrays.asList(
                delivery.attempts(),
                last.at(),
                last.status(),
                brief ? Spare.startOf(last.error()) : last.error(),
                brief ? "" : last.history(),
                delivery.risk().unansweredAt(),
                delivery.risk().accepted(),
                delivery.failures().count(),
                delivery.failures().judgedBy(),
                reply == null ? null : reply.start().bytes(),
                reply == null ? null : reply.head());
    }

    private static List<@Nullable Object> request(Operation operation) {
        Content content = operation.content();
        return Arrays.asList(
                operation.key(),
                operation.origin(),
                content.method(),
                content.url(),
                content.headers().text(),
                content.options().text(),
                operation.awaits(),
                operation.target(),
                operation.json(),
                storedChecksum(operation),
                operation.checksum().body());
    }

    static long storedChecksum(Operation operation) {
        return operation.checksum().request() + operation.id();
    }

    private List<@Nullable Object> body(@Nullable Body body) {
        if (body == null || body.length() <= BodyFiles.INLINE_BYTES) {
            byte[] bytes = body == null ? null : body.bytes();
            return Arrays.asList(bytes == null ? null : bytes.length, null, bytes);
        }
        try {
            addFileBytes(body.length());
            return Arrays.asList(body.length(), transaction.bodyFiles.add(body), null);
        } catch (IOException e) {
            throw new SqlError(e, Folder.isLackOfRoom(e));
        }
    }

    private void addFileBytes(long bytes) {
        sql.update("UPDATE store SET file_bytes = file_bytes + ?", bytes);
    }
}
