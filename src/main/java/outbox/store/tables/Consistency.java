package outbox.store.tables;

import java.time.Instant;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** The lanes and counts, which follow from the operations: checked against them, and rebuilt from them. */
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
                || sql.number("SELECT count(*) FROM operation WHERE " + NO_BATCH) > 0) {
            throw new SqlError("its lanes or counts disagree with its operations");
        }
    }

    /** After a salvage. Lanes that have a row keep their waits. */
    public static void rebuild(Sql sql, Instant now) {
        sql.update("""
                UPDATE operation SET batch = NULL, parked_reason = iif(delivered, NULL, 'uncertain'), last_error =
                    iif(delivered, NULL, 'the store was damaged, and the record of its batch was lost') WHERE
                """ + NO_BATCH);
        sql.update("DELETE FROM batch WHERE id NOT IN (SELECT batch FROM operation WHERE batch IS NOT NULL)");
        // Only the lane knew what was in flight, so without its claim the head may have been applied.
        String doubtful = "SELECT head FROM (" + HEADS + ") WHERE (kind, grp) NOT IN"
                + " (SELECT kind, grp FROM lane WHERE claimed IS NULL OR NOT " + VOID_CLAIM + ")";
        String mark = " SET unanswered_at = coalesce(unanswered_at, ?) WHERE id IN ";
        sql.update("UPDATE operation" + mark + "(" + doubtful + ")", now);
        sql.update("UPDATE batch" + mark + "(SELECT batch FROM operation WHERE id IN (" + doubtful + "))", now);
        sql.script("""
                UPDATE lane SET (stage, head, hold_until, hold_length, claimed, claimed_at) =
                    ('empty', 0, max(hold_until, lease_until), max(hold_length, lease_length), NULL, NULL)
                WHERE claimed IS NULL OR $VOID_CLAIM;
                INSERT INTO lane (kind, grp, origin, head, stage, claimed, claimed_at)
                SELECT h.*, claimed, claimed_at FROM ($HEADS) h LEFT JOIN lane USING (kind, grp) WHERE true
                ON CONFLICT DO UPDATE SET (origin, head, stage) = (excluded.origin, excluded.head, excluded.stage);
                UPDATE lane SET next = head, failing_since = NULL, aside_length = 0;
                UPDATE kind SET waiting = 0, parked = 0, bytes = 0;
                INSERT INTO kind (name, waiting, parked, bytes) SELECT * FROM ($COUNTS) WHERE true
                ON CONFLICT DO UPDATE SET (waiting, parked, bytes) = (excluded.waiting, excluded.parked, excluded.bytes);
                UPDATE store SET file_bytes = ($FILE_BYTES)
                """.replace("$VOID_CLAIM", VOID_CLAIM)
                .replace("$HEADS", HEADS)
                .replace("$COUNTS", COUNTS)
                .replace("$FILE_BYTES", FILE_BYTES));
    }

    private static boolean differ(Sql sql, String a, String b) {
        return sql.number("SELECT EXISTS (" + a + " EXCEPT " + b + ") OR EXISTS (" + b + " EXCEPT " + a + ")") != 0;
    }
}
