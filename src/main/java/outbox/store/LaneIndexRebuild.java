package outbox.store;

import java.time.Instant;
import outbox.config.RetryPolicy;
import outbox.model.Deadline;
import outbox.model.Lane;
import outbox.store.sqlite.Sql;

/** The lanes and counts, which follow from the operations: checked against them, and rebuilt from them. */
final class LaneIndexRebuild {
    private static final String COUNTS = """
            SELECT kind, sum(state = 'pending'), sum(state = 'in_flight'), sum(state = 'parked'),
                coalesce(sum(body_length), 0)
            FROM operation GROUP BY kind
            """;

    private static final String STORED_COUNTS =
            "SELECT name, pending, in_flight, parked, bytes FROM kind WHERE pending OR in_flight OR parked OR bytes";

    private static final String HEADS =
            "SELECT kind, grp, min(id), min(iif(state = 'in_flight', id, NULL)) FROM operation"
                    + " WHERE parked_reason IS NULL GROUP BY kind, grp";

    private static final String STORED_HEADS = "SELECT kind, grp, head, claimed FROM lane WHERE head IS NOT NULL";

    private LaneIndexRebuild() {}

    static boolean agree(Sql sql) {
        return same(sql, COUNTS, STORED_COUNTS) && same(sql, HEADS, STORED_HEADS);
    }

    /** Keeps the waits of lanes that have a row. A claim whose row is gone gets a fresh lease. */
    static void rebuild(Sql sql, Instant now) {
        sql.script("UPDATE kind SET pending = 0, in_flight = 0, parked = 0, bytes = 0;"
                + "INSERT INTO kind (name, pending, in_flight, parked, bytes) SELECT * FROM (" + COUNTS + """
                ) WHERE true ON CONFLICT (name) DO UPDATE SET
                    pending = excluded.pending, in_flight = excluded.in_flight, parked = excluded.parked,
                    bytes = excluded.bytes;
                UPDATE lane SET claimed = NULL, head = NULL, backoff_until = 0, backoff_length = 0;
                DELETE FROM lane WHERE hold_length = 0;
                """);
        Lanes lanes = new Lanes(sql);
        Deadline lease = Deadline.after(now, RetryPolicy.DEFAULT.lease());
        sql.each(HEADS, row -> {
            Lane lane = new Lane(row.text(), row.text());
            row.number();
            Long claimed = row.numberOrNull();
            lanes.refresh(lane);
            if (claimed != null) {
                sql.update("""
                        UPDATE lane SET claimed = ?, hold_until = iif(hold_length, hold_until, ?),
                            hold_length = iif(hold_length, hold_length, ?)
                        WHERE kind = ? AND grp = ?
                        """, claimed, lease.until(), lease.length(), lane.kind(), lane.group());
            }
            return true;
        });
    }

    private static boolean same(Sql sql, String a, String b) {
        return sql.number("SELECT EXISTS (" + a + " EXCEPT " + b + ") OR EXISTS (" + b + " EXCEPT " + a + ")") == 0;
    }
}
