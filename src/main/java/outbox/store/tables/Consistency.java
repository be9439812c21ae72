package outbox.store.tables;

import java.time.Instant;
import java.util.List;
import outbox.model.Operation;
import outbox.request.Options;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** What follows from the operations, such as lanes and counts: checked against them, and rebuilt from them. */
public final class Consistency {
    /** By the index, since grouping would otherwise sort the whole backlog in memory. */
    private static final String COUNTS = """
            SELECT kind, sum(NOT parked), sum(parked), coalesce(sum(body_length), 0)
            FROM operation INDEXED BY in_lane WHERE NOT delivered GROUP BY kind
            """;

    private static final String STORED_COUNTS =
            "SELECT name, waiting, parked, bytes FROM kind WHERE waiting OR parked OR bytes";
    static final String FILE_BYTES = "SELECT coalesce(sum(body_length), 0) FROM operation WHERE body_file IS NOT NULL";
    private static final String HEADS = """
            SELECT kind, grp, origin, head, CASE
                WHEN (kind, grp) IN (SELECT kind, grp FROM lane WHERE claimed IS NOT NULL) THEN 'claimed'
                WHEN awaits THEN 'awaiting'
                WHEN EXISTS (SELECT 1 FROM operation WHERE kind = h.kind AND grp = h.grp AND parked = 1 AND id < head)
                    THEN 'behind' ELSE 'free' END
            FROM (SELECT kind, grp, origin, awaits, min(id) head FROM operation
                WHERE NOT parked AND NOT delivered GROUP BY kind, grp) h
            """;
    private static final String STORED_HEADS = """
            SELECT kind, grp, (SELECT origin FROM operation WHERE id = head), head, stage FROM lane WHERE head > 0
            AND (next = head OR failing_since NOT NULL) AND origin = (SELECT origin FROM operation
                WHERE id = next AND kind = lane.kind AND grp = lane.grp AND NOT parked AND NOT delivered)
            """;
    private static final String VOID_CLAIM = """
            claimed NOT IN (SELECT id FROM operation
                WHERE id = claimed AND kind = lane.kind AND grp = lane.grp AND NOT parked AND NOT delivered)
            """;
    private static final String NO_BATCH = "batch NOT IN (SELECT id FROM batch) AND batch IS NOT NULL";

    /** A batch moves as one. It cannot if damage has put a member in another lane or state, or outside its range. */
    private static final String SCATTERED_BATCHES = """
            SELECT b.id FROM operation o CROSS JOIN batch b ON b.id = o.batch
            WHERE o.id NOT BETWEEN b.id AND b.last OR EXISTS (SELECT 1 FROM operation f
                WHERE f.id = b.id AND (f.kind, f.grp, f.parked, f.delivered) <> (o.kind, o.grp, o.parked, o.delivered))
            """;

    private Consistency() {}

    /** Checks the whole database. What it finds sets off a salvage. */
    public static void check(Transaction transaction) {
        Sql sql = transaction.sql;
        if (!Schema.isSound(sql, Schema.FORMAT)) {
            throw new SqlError("it fails SQLite's integrity check");
        }
        if (differ(sql, COUNTS, STORED_COUNTS)
                || differ(sql, HEADS, STORED_HEADS)
                || differ(sql, FILE_BYTES, "SELECT file_bytes FROM store")
                || sql.number("SELECT count(*) FROM lane WHERE claimed IS NOT NULL AND " + VOID_CLAIM) > 0
                || !transaction.features().areConsistent()
                || sql.number("SELECT EXISTS (" + SCATTERED_BATCHES + ")") != 0
                || sql.number("SELECT count(*) FROM operation WHERE " + NO_BATCH) > 0) {
            throw new SqlError("its lanes or counts disagree with its operations");
        }
    }

    /** After a salvage. Each step relies on those before it. */
    public static void rebuild(Sql sql, Instant now) {
        deriveColumnsFromRequests(sql);
        sql.update("DELETE FROM batch WHERE id IN (" + SCATTERED_BATCHES + ")");
        parkMembersOfLostBatches(sql, now);

        doubtHeadsOfLostClaims(sql, now);
        rebuildLanes(sql);
        rebuildCounts(sql);
    }

    /** No checksum covers these columns, so a flipped bit in one would otherwise stay. A receipt has no request. */
    private static void deriveColumnsFromRequests(Sql sql) {
        String page = "SELECT " + RequestColumns.NAMES
                + " FROM operation WHERE id > ? AND coalesce(receipt, 0) = 0 ORDER BY id LIMIT 100";
        List<Operation> operations = sql.list(page, RequestColumns::read, 0);
        while (!operations.isEmpty()) {
            for (Operation operation : operations) {
                deriveColumns(sql, operation);
            }
            operations = sql.list(
                    page,
                    RequestColumns::read,
                    operations.get(operations.size() - 1).id());
        }
    }

    /** A notice cannot be told by its request. The length after gzip is measured again when a budget needs it. */
    private static void deriveColumns(Sql sql, Operation operation) {
        sql.update(
                """
                UPDATE operation SET (awaits, target, address, gzip_length) = (?1, ?2, ?3, NULL), role = iif(?4, 'abort', role)
                WHERE id = ?5 AND (awaits, target, address, gzip_length, role IS 'abort') IS NOT (?1, ?2, ?3, NULL, ?4)
                """,
                operation.awaits(),
                operation.target(),
                RequestColumns.addressOf(operation),
                operation.content().options().has(Options.Name.STOP_UPLOAD),
                operation.id());
    }

    /** The batch may have been applied, and its members must not go again under another key. */
    private static void parkMembersOfLostBatches(Sql sql, Instant now) {
        sql.update("UPDATE operation SET batch = NULL WHERE delivered AND " + NO_BATCH);
        sql.update(
                "UPDATE operation SET (batch, parked_reason, unanswered_at, last_error) = (NULL, 'uncertain', ?, ?) WHERE "
                        + NO_BATCH,
                now,
                "the store was damaged, and the record of its batch was lost");
        sql.update("DELETE FROM batch WHERE id NOT IN (SELECT batch FROM operation WHERE batch IS NOT NULL)");
    }

    /** Only a lane's row says what was in flight. Where that is lost or wrong, the head may have been applied. */
    private static void doubtHeadsOfLostClaims(Sql sql, Instant now) {
        String trustedLanes = "SELECT kind, grp FROM lane WHERE claimed IS NULL OR NOT " + VOID_CLAIM;
        String heads = "SELECT head FROM (" + HEADS + ") WHERE (kind, grp) NOT IN (" + trustedLanes + ")";
        String batches = "SELECT batch FROM operation WHERE id IN (" + heads + ")";
        sql.update("UPDATE operation SET unanswered_at = coalesce(unanswered_at, ?) WHERE id IN (" + heads + ")", now);
        sql.update("UPDATE batch SET unanswered_at = coalesce(unanswered_at, ?) WHERE id IN (" + batches + ")", now);
    }

    /** Lanes that have a row keep their waits and their valid claims. Each starts again from its oldest operation. */
    private static void rebuildLanes(Sql sql) {
        // The lease of a void claim becomes a hold, since its request may still be on its way.
        sql.update("""
                UPDATE lane SET stage = 'empty', head = 0, claimed = NULL, claimed_at = NULL,
                    hold_until = max(hold_until, lease_until), hold_length = max(hold_length, lease_length)
                WHERE claimed IS NULL OR %s
                """.formatted(VOID_CLAIM));
        sql.update("""
                INSERT INTO lane (kind, grp, origin, head, stage, claimed, claimed_at)
                SELECT heads.*, claimed, claimed_at FROM (%s) heads LEFT JOIN lane USING (kind, grp) WHERE true
                ON CONFLICT DO UPDATE SET (origin, head, stage) = (excluded.origin, excluded.head, excluded.stage)
                """.formatted(HEADS));
        sql.update("UPDATE lane SET next = head, failing_since = NULL, aside_length = 0");
    }

    private static void rebuildCounts(Sql sql) {
        sql.update("UPDATE kind SET waiting = 0, parked = 0, bytes = 0");
        sql.update("""
                INSERT INTO kind (name, waiting, parked, bytes) SELECT * FROM (%s) WHERE true
                ON CONFLICT DO UPDATE SET (waiting, parked, bytes) = (excluded.waiting, excluded.parked, excluded.bytes)
                """.formatted(COUNTS));
        sql.update("UPDATE store SET file_bytes = (" + FILE_BYTES + ")");
    }

    private static boolean differ(Sql sql, String a, String b) {
        return sql.number("SELECT EXISTS (" + a + " EXCEPT " + b + ") OR EXISTS (" + b + " EXCEPT " + a + ")") != 0;
    }
}
