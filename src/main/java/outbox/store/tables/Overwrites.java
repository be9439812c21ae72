package outbox.store.tables;

import java.util.ArrayList;
import java.util.List;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.policy.Overwrite;
import outbox.request.Secrets;

/** Keeps an older PUT, PATCH or DELETE from undoing a later one to the same URL in its lane. */
public final class Overwrites {
    private final Transaction transaction;

    Overwrites(Transaction transaction) {
        this.transaction = transaction;
    }

    /** The waiting writes that {@code later} has passed, and that must not follow it after this outcome. */
    public List<Operation> undoing(Operation later, Outcome outcome) {
        List<Operation> older = new ArrayList<>(transaction.operations().waitingBefore(later));
        older.removeIf(write -> !Overwrite.wouldUndo(write.delivery(), outcome));
        return older;
    }

    /** For a write that has only now got its URL: a later one that may have been applied there, or zero. */
    public long laterThan(Operation write) {
        String url = write.content().url();
        LaneState.Lease inFlight = transaction.lanes().of(write.lane()).lease();
        return transaction.sql.number(
                """
                SELECT max(o.id) FROM operation o INDEXED BY by_target LEFT JOIN batch b ON b.id = batch
                WHERE target = ? AND parked IN (0, 1) AND o.id > ? AND kind = ? AND grp = ? AND url IN (?, ?)
                AND (delivered OR coalesce(b.unanswered_at, o.unanswered_at) NOT NULL OR coalesce(batch, o.id) = ?)
                """,
                write.target(),
                write.id(),
                write.lane(),
                url,
                Secrets.maskUrl(url),
                inFlight == null ? 0 : inFlight.unitId());
    }

    /** The last write to the same URL that is delivered and still whole; zero for none. */
    public long lastKept(Operation write) {
        return transaction.sql.number(
                """
                SELECT id FROM operation INDEXED BY by_target
                WHERE target = ? AND parked = 0 AND kind = ? AND grp = ? AND url = ? AND kept_until NOT NULL ORDER BY id DESC LIMIT 1
                """, write.target(), write.lane(), write.content().url());
    }

    /** As {@code write} leaves, the older ones that are parked at its URL become superseded. */
    void mark(Operation write) {
        change(write, 0, write.id());
    }

    /** Takes that back, once {@code write} is known to have changed nothing. */
    void unmark(Operation write) {
        change(write, write.id(), 0);
    }

    private void change(Operation write, long from, long to) {
        if (write.content().overwrites()) {
            transaction.sql.update(
                    """
                    UPDATE operation INDEXED BY by_target SET superseded = ?
                    WHERE target = ? AND kind = ? AND grp = ? AND url = ? AND parked = 1 AND superseded = ? AND id < ?
                    """, to, write.target(), write.lane(), write.content().url(), from, write.id());
        }
    }
}
