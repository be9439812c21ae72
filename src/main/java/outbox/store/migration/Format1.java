package outbox.store.migration;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Instant;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.config.RetryPolicy;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Feature;
import outbox.store.tables.Operations;
import outbox.store.tables.Schema;
import outbox.store.tables.Transaction;
import outbox.util.Failure;
import outbox.util.Sizes;

/**
 * Moves the rows of format 1 into the current tables, a few at a time. Each step commits them here before it deletes
 * them there, so any step can be repeated, and the two files together never need much more room than one.
 */
final class Format1 {
    /** For the two WALs, and a step's rows while they are in both files. */
    static final long WORKING_ROOM = 3 << 20;

    private static final long LEAST_ROOM = 1 << 20;
    private static final long PLENTY = 96 << 20;

    private final Sql sql;
    private final Folder folder;
    private final Reserve reserve;

    Format1(Sql sql, Folder folder, Reserve reserve) {
        this.sql = sql;
        this.folder = folder;
        this.reserve = reserve;
    }

    /** Spends the reserve if it must, and refuses if that is not enough. */
    static void makeRoom(Folder folder, Reserve reserve, long bytes) throws IOException {
        long missing = bytes + LEAST_ROOM - folder.freeBytes() - folder.size(Reserve.FILE);
        if (missing > 0) {
            throw new Failure(
                    Failure.Type.FULL,
                    "the store " + folder.path() + " must move to a new format, and its disk is too full for that;"
                            + " what is stored is safe. Free " + Sizes.format(missing + LEAST_ROOM)
                            + ", and try again.");
        }
        reserve.spendUntilFree(bytes + WORKING_ROOM, 0);
    }

    void moveAll() throws IOException {
        Schema.configure(sql);
        sql.update("ATTACH ? AS old", Sql.uri(folder.resolve(Migration.OLD)));
        sql.script("PRAGMA old.synchronous = FULL; PRAGMA old.secure_delete = OFF");
        for (String index :
                sql.list("SELECT name FROM old.sqlite_schema WHERE type = 'index' AND sql NOT NULL", Row::text)) {
            sql.script("DROP INDEX old." + index);
            checkpoint();
        }
        move("store", "0", """
                UPDATE store SET (last_id, device, session, session_used_at) = (max(store.last_id, o.last_id),
                    coalesce(o.device, store.device), o.session, o.session_used_at)
                FROM old.store o WHERE o.id <= ?
                """);
        move("kind", "0", """
                INSERT OR IGNORE INTO kind (name, delivered, dropped, last_delivery_at, turn, rate_until, rate_length)
                SELECT name, delivered, dropped, last_delivery_at, turn, rate_until, rate_length FROM old.kind WHERE id <= ?
                """);
        move("pause", "0", "REPLACE INTO pause (kind, intake) SELECT kind, intake FROM old.pause WHERE rowid <= ?");
        move("destination", "0", """
                REPLACE INTO destination (kind, origin, backoffs, backoff_until, backoff_length, floor_until,
                    floor_length, since, why, streak, streak_group, portal, copy)
                SELECT kind, origin, failures, backoff_until, backoff_length, floor_until, floor_length, refusing_since,
                    why, retries, retries_group, iif(portal, 'page', ''), hex(iif(portal, ' page', ' '))
                FROM old.destination WHERE id <= ?
                """);
        move("known_key", "0", """
                INSERT OR IGNORE INTO known_key (sequence, key, kind, content_hash, operation_id)
                SELECT * FROM old.known_key WHERE sequence <= ?
                """);
        // A receipt knew only the key of its batch, so each gets a batch of its own.
        move("receipt", "length(url) + length(reply)", """
                INSERT OR IGNORE INTO batch (id, last, key, size, format, copy, attempts, last_attempt_at, last_status, history, reply)
                SELECT id, id, batch_key, 0, 'lines::', hex(batch_key || 'lines::'), attempts, delivered_at, status, history, reply
                FROM old.receipt WHERE sequence <= ? AND batch_key NOT NULL
                """, """
                INSERT OR IGNORE INTO operation (id, key, kind, grp, origin, receipt, batch, enqueued_at, method, url, headers,
                    checksum, body_checksum, attempts, last_attempt_at, last_status, history, reply)
                SELECT id, key, kind, grp, '', sequence, iif(batch_key IS NULL, NULL, id), enqueued_at, method, url, headers,
                    0, checksum, attempts, delivered_at, status, history, iif(batch_key IS NULL, reply, NULL)
                FROM old.receipt WHERE sequence <= ?
                """);
        String size = "coalesce(body_length, 0) + length(url) + length(headers) + coalesce(length(reply), 0)";
        move("operation", size, this::copyOperations);
        // The operations have made their lanes and claims, which lack only their waits.
        move("lane", "0", """
                INSERT INTO lane (kind, grp, stage, origin, turn, hold_until, hold_length, backoff_until, backoff_length)
                SELECT kind, grp, 'empty', '', turn, hold_until, hold_length, backoff_until, backoff_length
                FROM old.lane WHERE rowid <= ?
                ON CONFLICT DO UPDATE SET turn = excluded.turn,
                    (backoff_until, backoff_length) = (excluded.backoff_until, excluded.backoff_length),
                    hold_until = iif(claimed, 0, excluded.hold_until), hold_length = iif(claimed, 0, excluded.hold_length),
                    lease_until = iif(claimed, excluded.hold_until, 0), lease_length = iif(claimed, excluded.hold_length, 0)
                """);
        // Format 1 did not say how an operation had left. Where no receipt has been pruned, one without was discarded.
        sql.script("""
                UPDATE known_key SET (removal, checksum) = ('discarded', -1) WHERE operation_id NOT IN (SELECT id FROM main.operation)
                    AND kind IN (SELECT name FROM main.kind WHERE delivered =
                        (SELECT count(*) FROM main.operation o WHERE o.kind = name AND o.delivered))
                """);
    }

    /** Each of {@code statements} takes the last row id of the step. */
    private void move(String table, String size, String... statements) throws IOException {
        move(
                table,
                size,
                (transaction, last) -> Stream.of(statements).forEach(statement -> sql.update(statement, last)));
    }

    /** {@code size} is about a row's bytes. Each row may also touch a page of an index. */
    private void move(String table, String size, ObjLongConsumer<Transaction> copy) throws IOException {
        String next =
                "SELECT max(id), sum(size) FROM (SELECT id, size, sum(size + 4096) OVER (ORDER BY id) - size total"
                        + " FROM (SELECT rowid id, " + size + " size FROM old." + table
                        + " ORDER BY 1 LIMIT ?1 / 4096)) WHERE total <= ?1";
        while (true) {
            long[] step = sql.first(next, row -> new long[] {row.number(), row.number()}, stepBytes())
                    .orElseThrow();
            if (step[0] == 0) {
                return;
            }
            makeRoom(folder, reserve, step[1]);
            new Transaction(sql, folder, false, Feature.Factory.NONE).write(() -> false, transaction -> {
                copy.accept(transaction, step[0]);
                return true;
            });
            sql.update("DELETE FROM old." + table + " WHERE rowid <= ?", step[0]);
            if (table.equals("operation")) {
                sql.update("DELETE FROM old.chunk WHERE operation_id <= ?", step[0]);
            }
            checkpoint();
        }
    }

    private long stepBytes() {
        return Math.max(LEAST_ROOM, Math.min(folder.freeBytes(), PLENTY)) / 6;
    }

    /** Where room is short, it also gives the old file's free pages back to the disk. */
    private void checkpoint() {
        sql.script("PRAGMA wal_checkpoint(TRUNCATE)");
        while (folder.freeBytes() < PLENTY && sql.number("PRAGMA old.freelist_count") > 0) {
            sql.script("PRAGMA old.incremental_vacuum(" + stepBytes() / Schema.PAGE_SIZE
                    + "); PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }

    private void copyOperations(Transaction transaction, long last) {
        sql.each("""
                SELECT id, key, kind, grp, origin, method, url, headers, body_length, body, checksum, json, enqueued_at,
                    ttl, ttl_waived, ttl_restarted_at, batch_key, batch_size, batch_frame, parked_reason, superseded,
                    attempts - (state = 'in_flight'), last_attempt_at, last_status, last_error, history,
                    unanswered_at, risk_accepted, attempts - (state = 'in_flight'), 0,
                    state = 'in_flight', reply
                FROM old.operation o WHERE id <= ? AND NOT EXISTS (SELECT 1 FROM main.operation WHERE id = o.id) ORDER BY id
                """, row -> copy(transaction, row), last);
    }

    private boolean copy(Transaction transaction, Row row) {
        Operation added = transaction.writer().addAsItWas(read(row));
        if (row.flag() && transaction.lanes().of(added.lane()).lease() == null) {
            Instant claimedAt = requireNonNull(added.delivery().lastAttemptAt());
            transaction
                    .writer()
                    .claim(
                            added,
                            claimedAt,
                            RetryPolicy.DEFAULT.lease(),
                            added.content().overwrites());
        }
        byte[] reply = row.bytesOrNull();
        if (reply != null) {
            String table = added.batch() == null ? "main.operation" : "batch";
            sql.update("UPDATE " + table + " SET reply = ? WHERE id = ?", reply, added.unitId());
        }
        return true;
    }

    private Operation read(Row row) {
        long id = row.number();
        String key = row.text();
        Lane lane = new Lane(row.text(), row.text());
        String origin = row.text();
        Content content = new Content(
                row.text(), row.text(), new Headers(row.text()), body(id, row.numberOrNull(), row.bytesOrNull()));
        // The old checksum stays, so that a body that was damaged still is.
        Checksum checksum = Checksum.of(key, lane, content, row.number());
        boolean json = row.flag();
        Instant enqueuedAt = row.instant();
        Expiry expiry = new Expiry(row.durationOrNull(), row.flag(), row.instantOrNull());
        Batch batch = batch(row.textOrNull(), row.integer(), row.textOrNull());
        DeliveryState delivery = Operations.delivery(row);

        return new Operation(
                id,
                key,
                lane,
                new Operation.Payload(content, origin, checksum, json),
                new Operation.Terms(Role.USER, enqueuedAt, expiry),
                Operation.Standing.of(batch, delivery));
    }

    /** A format that is damaged gives a size that no batch has, and the runner then breaks it up. */
    private static @Nullable Batch batch(@Nullable String key, int size, @Nullable String format) {
        try {
            return key == null ? null : new Batch(0, 0, key, size, BatchFormat.parse(String.valueOf(format)));
        } catch (Failure damaged) {
            return new Batch(0, 0, requireNonNull(key), 0, BatchFormat.parse("lines::"));
        }
    }

    /** A large one was in chunks, of which a salvage may have lost some. */
    private @Nullable Body body(long id, @Nullable Long length, byte @Nullable [] inline) {
        if (length == null || inline != null) {
            return inline == null ? null : Body.of(inline);
        }
        String query = "SELECT rowid, length(bytes) FROM old.chunk WHERE operation_id = ? ORDER BY position";
        return Body.join(sql.list(query, row -> new Chunk(sql, row.number(), row.number()), id));
    }

    private record Chunk(Sql sql, long rowId, long length) implements Body {
        @Override
        public InputStream open() {
            return new ByteArrayInputStream(sql.first("SELECT bytes FROM old.chunk WHERE rowid = ?", Row::bytes, rowId)
                    .orElseThrow());
        }
    }
}
