package outbox.store;

import java.time.Instant;
import java.util.Optional;
import outbox.body.Body;
import outbox.model.DeliveryState;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Secrets;
import outbox.store.sqlite.Sql;

/** What is kept of delivered operations, and the whole replies that a {@code send} waits for. */
public final class Receipts {
    /**
     * A reply as it was read.
     *
     * @param cut the server sent more than this
     */
    public record Reply(Body body, boolean cut) {}

    static final int KEPT = 10_000;

    private static final int KEPT_WHEN_TIGHT = 20;

    /** Pruning in every commit would write another page each time. */
    private static final int PRUNE_EVERY = 250;

    private static final Unit ADD = new Unit("""
            INSERT OR FAIL INTO receipt
            SELECT NULL, id, key, kind, grp, method, ?2, ?3, checksum, enqueued_at, batch_key, attempts, ?4, ?5, ?6, ?7
            FROM operation WHERE $UNIT
            """);

    private final Transaction transaction;
    private final Sql sql;

    Receipts(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Asks whichever runner delivers the operation to leave its whole reply. */
    public void await(long id, Instant until) {
        sql.update("INSERT OR REPLACE INTO awaited (operation_id, until) VALUES (?, ?)", id, until);
    }

    /** Leaves the reply for those of {@code claimed} that are awaited. Call it before they are settled. */
    public void offer(Operation claimed, Outcome outcome) {
        if (outcome.reply().length() > 0 && sql.number("SELECT EXISTS (SELECT 1 FROM awaited)") != 0) {
            new Unit("UPDATE awaited SET reply = ?2, cut = ?3 WHERE operation_id IN"
                            + " (SELECT id FROM operation WHERE $UNIT)")
                    .update(sql, claimed, outcome.reply().bytes(), outcome.is(Outcome.Mark.CUT));
        }
    }

    /** Stops waiting, and returns the reply if a runner left one. */
    public Optional<Reply> collect(long id) {
        Optional<Reply> reply = sql.first(
                "SELECT reply, cut FROM awaited WHERE operation_id = ? AND reply IS NOT NULL",
                row -> new Reply(Body.of(row.bytes()), row.flag()),
                id);
        sql.update("DELETE FROM awaited WHERE operation_id = ?", id);
        return reply;
    }

    void add(Operation claimed, DeliveryState delivery, byte[] reply, Instant now) {
        Content content = claimed.content();
        int count = ADD.update(
                sql,
                claimed,
                Secrets.maskUrl(content.url()),
                content.headers().names().text(),
                now,
                delivery.lastStatus(),
                delivery.history(),
                reply);
        if (transaction.tight
                || transaction.kinds().of(claimed.lane().kind()).count(State.DELIVERED) % PRUNE_EVERY + count
                        >= PRUNE_EVERY) {
            prune(count + (transaction.tight ? KEPT_WHEN_TIGHT : 2 * PRUNE_EVERY));
        }
    }

    /** Deletes up to {@code most} of those past the limit, and says whether there may be more. */
    boolean prune(int most) {
        return sql.update("""
                DELETE FROM receipt WHERE sequence < min((SELECT max(sequence)
                    FROM receipt) - ? + 1, (SELECT min(sequence) FROM receipt) + ?)
                """, transaction.tight ? KEPT_WHEN_TIGHT : KEPT, most) > 0;
    }

    /** Says whether there were any. */
    boolean clear() {
        return sql.update("DELETE FROM receipt") > 0;
    }

    /** Drops the replies that a killed {@code send} never came for. */
    void pruneAwaited(Instant now) {
        sql.update("DELETE FROM awaited WHERE until < ?", now);
    }
}
