package outbox.store;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Transition;
import outbox.request.Content;
import outbox.request.Secrets;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Limits;

/**
 * The runner's changes of state. Each moves an operation together with its stored batch, only from the state that the
 * caller saw, and keeps the lane and the counts in step.
 */
public final class Transitions {
    private static final Unit CLAIM =
            new Unit("UPDATE operation SET state = 'in_flight', attempts = ?2, last_attempt_at"
                    + " = ?3 WHERE $UNIT AND state = 'pending'");
    private static final Unit DELETE = new Unit("DELETE FROM operation WHERE $UNIT");

    private final Transaction transaction;
    private final Sql sql;

    Transitions(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** pending → in_flight, which counts the attempt and stores the lease. */
    public Operation claim(Operation head, Instant now, Duration lease) {
        int count = CLAIM.update(sql, head, head.delivery().attempts() + 1, now);
        return claimed(head, count, now, lease);
    }

    /** As {@link #claim}, for the lane's operations from {@code head} to {@code lastId}, which become {@code batch}. */
    public Operation claimAsBatch(Operation head, long lastId, Batch batch, Instant now, Duration lease) {
        int count = sql.update(
                """
                UPDATE operation INDEXED BY waiting_in_lane
                SET state = 'in_flight', attempts = 1, last_attempt_at = ?,
                    batch_key = ?, batch_size = ?, batch_frame = ?
                WHERE kind = ? AND grp = ? AND parked_reason IS NULL AND id BETWEEN ? AND ? AND state = 'pending'
                """,
                now,
                batch.key(),
                batch.size(),
                batch.frame().text(),
                head.lane().kind(),
                head.lane().group(),
                head.id(),
                lastId);
        return claimed(head.in(batch), count, now, lease);
    }

    /** in_flight → delivered, pending or parked. Returns how many moved: none, if a salvage has lost them. */
    public int settle(Operation claimed, Transition step, Body reply, Instant now) {
        byte[] kept = transaction.tight ? new byte[0] : kept(claimed.content(), reply);
        int count;
        if (step.state() == State.DELIVERED) {
            transaction.receipts().add(claimed, step.delivery(), kept, now);
            count = delete(claimed);
            transaction.kinds().delivered(claimed.lane().kind(), count, now);
        } else {
            count = move(claimed, step.state(), step.delivery());
            new Unit("UPDATE operation SET reply = ?2 WHERE $UNIT").update(sql, claimed, (Object) kept);
        }
        transaction.lanes().release(claimed, step.hold(), step.backoff());
        return count;
    }

    /** in_flight → pending, as two batches under new keys. {@code middleId} is the last of the first. */
    public void split(Operation claimed, DeliveryState delivery, long middleId, Batch first, Batch second) {
        move(claimed, State.PENDING, delivery);
        Unit rebatch = new Unit("UPDATE operation SET batch_key = ?2, batch_size = ?3 WHERE $UNIT AND id <= ?4");
        rebatch.update(sql, claimed, first.key(), first.size(), middleId);
        rebatch.update(sql, claimed, second.key(), second.size(), Long.MAX_VALUE);
        transaction.lanes().release(claimed, Deadline.NONE, Deadline.NONE);
    }

    /** pending → parked, without an attempt. */
    public int park(Operation pending, DeliveryState delivery) {
        int count = move(pending, State.PARKED, delivery);
        transaction.lanes().refresh(pending.lane());
        return count;
    }

    /** Makes the members of a batch single operations again, and returns their ids. */
    List<Long> dissolve(Batch batch) {
        List<Long> ids = transaction.members().ids(batch);
        sql.update(
                "UPDATE operation SET batch_key = NULL, batch_size = NULL, batch_frame = NULL WHERE batch_key = ?",
                batch.key());
        return ids;
    }

    /** See {@link Expiry#restartedAt}. */
    public void restartExpiry(Operation operation, Instant now) {
        sql.update("UPDATE operation SET ttl_restarted_at = ? WHERE id = ?", now, operation.id());
    }

    /** The caller refreshes the lane. */
    int move(Operation operation, State to, DeliveryState delivery) {
        int count = new Unit("""
                UPDATE operation SET state = ?2, attempts = ?3, parked_reason = ?4, last_attempt_at = ?5,
                    last_status = ?6,
                    last_error = ?7, unanswered_at = ?8, risk_accepted = ?9, superseded = ?10, history = ?11
                WHERE $UNIT AND state = ?12
                """)
                .update(
                        sql,
                        operation,
                        to,
                        delivery.attempts(),
                        delivery.parkedReason(),
                        delivery.lastAttemptAt(),
                        delivery.lastStatus(),
                        delivery.lastError(),
                        delivery.unansweredAt(),
                        delivery.riskAccepted(),
                        delivery.superseded(),
                        transaction.tight ? "" : delivery.history(),
                        operation.state());
        transaction.kinds().moved(operation.lane().kind(), operation.state(), to, count);
        return count;
    }

    /** Returns how many operations that was. The caller refreshes the lane. */
    int delete(Operation operation) {
        Batch batch = operation.batch();
        long bytes = batch == null
                ? operation.content().bodyOrEmpty().length()
                : sql.number("SELECT sum(body_length) FROM operation WHERE batch_key = ?", batch.key());
        if (bytes > Chunks.INLINE_BYTES) {
            transaction.chunks().delete(operation);
        }
        int count = DELETE.update(sql, operation);
        transaction.kinds().removed(operation.lane().kind(), operation.state(), count, count == 0 ? 0 : bytes);
        return count;
    }

    private Operation claimed(Operation head, int count, Instant now, Duration lease) {
        if (count != head.unitSize()) {
            throw new SqlError("a claim did not find its operations");
        }
        Lane lane = head.lane();
        transaction.kinds().moved(lane.kind(), State.PENDING, State.IN_FLIGHT, count);
        transaction.lanes().claim(head, transaction.kinds().nextTurn(lane.kind()), Deadline.after(now, lease));
        if (head.content().overwrites()) {
            sql.update("""
                    UPDATE operation INDEXED BY parked_on_url SET superseded = 1
                    WHERE kind = ? AND grp = ? AND url = ? AND parked_reason IS NOT NULL AND superseded = 0 AND id < ?
                    """, lane.kind(), lane.group(), head.content().url(), head.id());
        }
        return head.with(State.IN_FLIGHT, head.delivery().claimed(now));
    }

    /** Scrubbed before it is cut, so that no part of a secret is left at the cut. */
    private static byte[] kept(Content sent, Body reply) {
        if (reply.length() == 0) {
            return reply.bytes();
        }
        byte[] scrubbed = Secrets.scrub(reply.bytes(), sent.secrets());
        return Arrays.copyOf(scrubbed, Math.min(scrubbed.length, Limits.KEPT_REPLY_BYTES));
    }
}
