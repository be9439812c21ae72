package outbox.chain;

import java.util.List;
import outbox.model.LaneState;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Transaction;

/**
 * A value makes each follower that takes it larger. So while the store is short of room, the many followers of one
 * reply get their values only as their turns come.
 */
final class Rationing {
    /** A kind gets no more values once this many of its lanes are ready to go. */
    private static final int MOST_READY = 32;

    /** Nor once this many of its operations are parked, since those keep their values. */
    private static final int MOST_PARKED = 100;

    private static final String READY =
            "SELECT count(*) FROM (SELECT 1 FROM lane WHERE stage = 'free' AND kind = ? LIMIT ?)";

    private static final String HEADS = """
            SELECT head FROM lane WHERE stage = 'awaiting' AND kind = ?
            AND EXISTS (SELECT 1 FROM link JOIN recheck USING (parent) WHERE follower = head AND crowded) LIMIT ?
            """;

    private static final String DELETE_FINISHED = """
            DELETE FROM recheck WHERE NOT EXISTS (SELECT 1 FROM link WHERE parent = recheck.parent)
            AND (coalesce(reply_head, '') = '' OR NOT EXISTS (SELECT 1 FROM recheck other
                WHERE other.parent BETWEEN recheck.unit AND recheck.parent - 1 AND other.unit = recheck.unit))
            """;

    private final Transaction transaction;
    private final Sql sql;

    Rationing(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** The followers that are to get their values now, which are those of one kind. */
    List<Long> due() {
        for (LaneState lane : transaction.lanes().awaiting()) {
            String kind = lane.lane().kind();
            long wanted = hasTooManyParked(kind) ? 0 : MOST_READY - sql.number(READY, kind, MOST_READY);
            List<Long> heads = sql.list(HEADS, Row::number, kind, wanted);
            if (!heads.isEmpty()) {
                return heads;
            }
        }
        return List.of();
    }

    boolean hasTooManyParked(String kind) {
        return transaction.kinds().counts(kind).parked() >= MOST_PARKED;
    }

    /** Lets go of the replies that no follower waits for any more. */
    void forgetFinished() {
        sql.update(DELETE_FINISHED);
    }
}
