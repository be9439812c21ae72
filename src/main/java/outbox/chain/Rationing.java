package outbox.chain;

import java.util.List;
import outbox.model.LaneState;
import outbox.request.Options;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Transaction;

/**
 * A value makes each follower that takes it larger. So while the store is short of room, a reply is kept in place of
 * values that would take more room than it does, and its followers get those as their turns come.
 */
final class Rationing {
    /** A kind gets no more values once this many of its lanes are ready to go. */
    private static final int MOST_READY = 32;

    /** Nor once this many of its operations are parked, since those keep their values. */
    private static final int MOST_PARKED = 100;

    private static final String READY =
            "SELECT count(*) FROM (SELECT 1 FROM lane WHERE stage = 'free' AND kind = ? LIMIT ?)";

    /** The heads that lack nothing but their values. A head that also waits for a parent could not use them yet. */
    private static final String HEADS = """
            SELECT head FROM lane WHERE stage = 'awaiting' AND kind = ?
            AND EXISTS (SELECT 1 FROM link JOIN recheck USING (parent) WHERE follower = head AND rationed)
            AND NOT EXISTS (SELECT 1 FROM link LEFT JOIN recheck USING (parent) WHERE follower = head AND reply_head IS NULL)
            LIMIT ?
            """;

    /** A value this short takes the place of its link. */
    private static final int FREE_BYTES = 64;

    /** Of a row in {@code recheck}: a follower waits for its parent, or for another that shares its reply. */
    private static final String WANTED = """
            (EXISTS (SELECT 1 FROM link WHERE parent = recheck.parent) OR (reply_head <> '' AND EXISTS (
                SELECT 1 FROM recheck other WHERE other.parent BETWEEN recheck.unit AND recheck.parent - 1 AND other.unit = recheck.unit)))
            """;

    /** Counts the followers that share a parent's reply, as far as it matters. */
    private static final String SHARERS = """
            SELECT count(*) FROM (SELECT 1 FROM (SELECT parent, unit FROM recheck WHERE parent >= ?1 LIMIT 100) JOIN link USING (parent)
                WHERE unit = (SELECT unit FROM recheck WHERE parent = ?1) LIMIT 100)
            """;

    private final Transaction transaction;
    private final Sql sql;

    Rationing(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Whether a follower whose turn has not come must go without the value that it has from this parent's reply. */
    boolean withholds(Link value, long parent) {
        if (!transaction.isShortOfRoom()) {
            return false;
        }
        int growth = new Chain(List.of(value)).into(Options.NONE).text().length() - FREE_BYTES;
        return growth > 0
                && growth * sql.number(SHARERS, parent)
                        > new Parents(transaction).reply(parent).bytes().length();
    }

    /** Once all the parent's followers have heard of it. Says whether its reply must stay for some. */
    boolean keepIfWanted(long parent) {
        String keep = "UPDATE recheck SET (rationed, done) = (1, 0) WHERE parent = ? AND reply_head NOT NULL AND ";
        return sql.update(keep + WANTED, parent) > 0;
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
        sql.update("DELETE FROM recheck WHERE rationed AND NOT " + WANTED);
    }
}
