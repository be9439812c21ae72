package outbox.store.tables;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.Expiry;
import outbox.model.Keys;
import outbox.model.KindCounts;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.Removal;
import outbox.model.State;
import outbox.policy.LaneOrder;
import outbox.policy.Route;
import outbox.policy.Transition;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.request.Url;
import outbox.store.sqlite.SqlError;

/**
 * Every change to an operation. Each takes the operation as the caller saw it in this transaction or claimed it, moves
 * its batch along with it, keeps the lane and the counts in step, and adds what happened to the transaction's events.
 */
public final class Writer {

    private final Transaction transaction;
    private final OperationRows rows;
    private final Lanes lanes;
    private final Kinds kinds;

    Writer(Transaction transaction) {
        this.transaction = transaction;
        rows = new OperationRows(transaction);
        lanes = transaction.lanes();
        kinds = transaction.kinds();
    }

    /** → pending or parked. Its id must be the highest in its lane. Its batch, if any, is the one with that key. */
    public Operation add(Operation given) {
        Operation operation = given.batch() == null ? given : given.in(extend(given.batch(), given.id()));
        String kind = operation.lane().kind();
        transaction.meta().used(operation.id());
        rows.insert(operation);
        kinds.setLastId(kind, operation.id());
        kinds.add(
                kind,
                KindCounts.of(
                        State.PENDING, 1, operation.content().bodyOrEmpty().length()));
        if (operation.delivery().hasBegun()) {
            move(operation.with(State.PENDING, DeliveryState.NONE), operation.delivery(), null);
        }
        LaneState lane = lanes.of(operation.lane());
        if (operation.state() != State.PARKED && lane.isEmpty()) {
            lanes.point(LaneOrder.afterChange(lane, lanes.queue(lane.lane(), operation.id())));
        } else if (operation.state() != State.PARKED && lane.trouble() != null && lane.lease() == null) {
            lanes.point(LaneOrder.afterArrival(lane, operation.id(), operation.enqueuedAt(), queue(lane)));
            // The lane may point at another destination than the new operation does.
            transaction.meta().revise();
        }
        if (operation.awaits()) {
            transaction.chains().adopt(operation.id());
        }
        return operation;
    }

    /** Makes a batch of the lane's waiting operations in the range of {@code batch}, and returns its first. */
    public Operation form(Operation head, Batch batch) {
        if (rows.join(head, batch) != batch.size()) {
            throw new SqlError("a batch did not find its members");
        }
        return head.in(batch);
    }

    /**
     * pending → in_flight. Only the lane records that. If it {@code overwrites}, parked writes to its URL are
     * superseded, for now.
     */
    public Operation claim(Operation head, Instant now, Duration lease, boolean overwrites) {
        LaneState.Lease claim = new LaneState.Lease(head.unitId(), now, Deadline.after(now, lease));
        lanes.put(lanes.of(head.lane()).with(Deadline.NONE, Deadline.NONE, claim));
        if (overwrites) {
            transaction.overwrites().mark(head);
        }
        return head.with(State.IN_FLIGHT, head.delivery().claimed(now));
    }

    /** False if a salvage has lost the claim, which can then be neither renewed nor settled. */
    public boolean holds(Operation claimed) {
        LaneState.Lease lease = lanes.of(claimed.lane()).lease();
        return lease != null && lease.unitId() == claimed.unitId();
    }

    public void renew(Operation claimed, Deadline until) {
        LaneState lane = lanes.of(claimed.lane());
        LaneState.Lease lease = requireNonNull(lane.lease());
        lanes.put(
                lane.with(lane.hold(), lane.backoff(), new LaneState.Lease(lease.unitId(), lease.claimedAt(), until)));
    }

    /** in_flight → delivered, pending or parked. */
    public void settle(Operation claimed, Transition transition, Route route, Outcome outcome, Instant now) {
        Receipts receipts = transaction.receipts();
        Receipts.Excerpt kept = receipts.keep(claimed, outcome);
        if (transition.state() != State.PENDING) {
            Instant keptUntil = transaction.tight || claimed.isAbort() ? null : transition.keptUntil();
            OperationRows.Contents contents =
                    rows.contents(claimed, transition.state() == State.DELIVERED && keptUntil == null);
            receipts.handOver(contents.waiters(), outcome);
            if (transition.state() == State.DELIVERED) {
                deliver(claimed, contents, now, keptUntil);
                transaction.chains().changed(claimed, outcome.kept());
            }
        }
        move(claimed, transition.delivery(), kept);
        if (transition.overwrote()) {
            parkOverwritten(claimed, outcome);
        } else if (!claimed.delivery().unanswered()) {
            transaction.overwrites().unmark(claimed);
        }
        release(claimed, transition.hold(), route);
    }

    /**
     * in_flight → pending, without an outcome. It is for a piece that cannot complete its upload, and so can do no
     * harm.
     */
    public Operation interrupt(Operation claimed) {
        transaction.overwrites().unmark(claimed);
        release(
                claimed,
                Deadline.NONE,
                Route.interrupted(lanes.of(claimed.lane()).trouble()));
        return transaction.operations().require(claimed.id(), State.PENDING);
    }

    /** in_flight → pending, as two batches. */
    public void split(Operation claimed, DeliveryState delivery, Batch first, Batch second) {
        for (Batch half : List.of(first, second)) {
            // A member that a salvage has lost shows when its half is claimed.
            rows.join(claimed, half);
            rows.setProgress(claimed.in(half), delivery, null);
        }
        transaction.overwrites().unmark(claimed);
        release(
                claimed,
                Deadline.NONE,
                Route.interrupted(lanes.of(claimed.lane()).trouble()));
    }

    public void reroute(LaneState lane, LaneTrouble trouble) {
        lanes.point(LaneOrder.afterChange(lane.with(trouble), queue(lane)));
    }

    /** pending → parked, without an attempt; or parked for another reason. */
    public void park(Operation operation, Reason reason, String why) {
        move(operation, operation.delivery().parked(reason, why), null);
        refresh(operation.lane());
    }

    /** pending or parked → parked, for a write that the later one {@code byId} has passed. */
    void supersede(Operation write, long byId) {
        move(write, write.delivery().overwritten(byId), null);
        refresh(write.lane());
    }

    /** pending or parked → pending in its old place, with its attempts afresh and no backoff. */
    public void revive(Operation operation) {
        if (operation.delivery().parkedReason() == Reason.EXPIRED) {
            rows.setAll(operation, "ttl_waived = 1");
        }
        requeue(operation);
        if (operation.awaits()) {
            transaction.chains().adopt(operation.id());
        }
    }

    /** pending or parked → gone. */
    public void remove(Operation operation, Removal removal) {
        OperationRows.Contents contents = rows.contents(operation, true);
        transaction.checkpoints().abandon(operation);
        transaction.knownKeys().remove(operation, removal);
        transaction.chains().changed(operation, null);
        if (operation.awaits()) {
            transaction.chains().unlink(operation.id());
        }
        rows.delete(operation);
        kinds.add(operation.lane().kind(), KindCounts.of(operation.state(), -contents.count(), -contents.bytes()));
        if (removal == Removal.DROPPED) {
            countDropped(operation.lane().kind());
        }
        refresh(operation.lane());
        transaction.meta().revise();
    }

    /**
     * Gives the operation a key that no server has seen. A batch is dissolved, so that it forms again under such a key.
     * Returns the operations that there now are.
     */
    public List<Operation> rekey(Operation operation, RandomGenerator random) {
        transaction.checkpoints().abandon(operation);
        List<Operation> singles = new ArrayList<>();
        for (Operation member : transaction.operations().unit(operation)) {
            Operation single =
                    member.in(null).with(member.state(), member.delivery().underNewKey());
            if (member.batch() == null) {
                String key = Keys.generate(member.id(), random);
                single = single.rewritten(
                        key, member.content(), member.checksum().body(), member.json());
                rows.setRequest(single);
            }
            rows.setProgress(single, single.delivery(), null);
            singles.add(single);
        }
        if (operation.batch() != null) {
            rows.setAll(operation, "batch = NULL");
            rows.deleteBatch(operation.batch());
        }
        return singles;
    }

    /** Returns the operation as it now is. */
    public Operation readdress(Operation operation, String url, Headers headers, Options options) {
        if (!Url.withoutQuery(url).equals(Url.withoutQuery(operation.content().url()))) {
            transaction.checkpoints().abandon(operation);
        }
        for (Operation member : transaction.operations().unit(operation)) {
            Content content = member.content().at(url, headers).with(options);
            rows.setRequest(
                    member.rewritten(member.key(), content, member.checksum().body(), member.json()));
        }
        refresh(operation.lane());
        return transaction.operations().require(operation.id(), operation.state());
    }

    /** For an operation in no batch, whose key no server has seen. Returns it as it now is. */
    public Operation replaceBody(Operation operation, Body body, boolean json) {
        long before = rows.contents(operation, true).bytes();
        Operation changed =
                operation.rewritten(operation.key(), operation.content().withBody(body), body.checksum(), json);
        rows.setRequest(changed);
        rows.setBody(changed);
        kinds.add(operation.lane().kind(), KindCounts.of(operation.state(), 0, body.length() - before));
        return changed;
    }

    /** Counts one that was never stored. */
    public void countDropped(String kind) {
        kinds.add(kind, new KindCounts(0, 0, 0, 0, 1));
    }

    /** For an imported operation: the start of the last reply that it, or its batch, got. */
    public void setReply(Operation operation, Body reply) {
        rows.setProgress(operation, operation.delivery(), new Receipts.Excerpt(reply, null));
    }

    public void setSender(Operation operation, String sender) {
        transaction.sql.update("UPDATE operation SET sender = ? WHERE id = ?", sender, operation.id());
    }

    /** See {@link Expiry#restartedAt}. */
    public void restartExpiry(Operation operation, Instant now) {
        transaction.sql.update("UPDATE operation SET ttl_restarted_at = ? WHERE id = ?", now, operation.id());
    }

    /** As {@link #revive}, whatever has become of its parents. Returns it as it now is. */
    Operation requeue(Operation operation) {
        DeliveryState revived = operation.delivery().revived();
        move(operation, revived, null);
        rejoin(operation);
        return operation.with(State.PENDING, revived);
    }

    /** Changes all but the body of a follower. Returns it as it now is. */
    Operation rewrite(Operation follower, Content content) {
        Operation changed =
                follower.rewritten(follower.key(), content, follower.checksum().body(), follower.json());
        rows.setRequest(changed);
        if (changed.awaits() || changed.state() != State.PENDING) {
            return changed;
        }
        LaneState lane = lanes.of(follower.lane());
        if (lane.trouble() != null && follower.id() < Math.max(lane.trouble().triedUpTo(), lane.next())) {
            // The lane has passed over it while it awaited its parents.
            rejoin(changed);
        } else if (lane.trouble() != null || follower.id() == lane.head()) {
            refresh(follower.lane());
        }
        return changed;
    }

    /** Makes its lane look at it again. */
    void rejoin(Operation operation) {
        LaneState lane = lanes.of(operation.lane());
        long id = operation.unitId();
        long oldest = lane.isEmpty() ? id : Math.min(id, lane.head());
        lanes.point(LaneOrder.afterReturn(lane, id, lanes.queue(lane.lane(), oldest)));
    }

    private Batch extend(Batch batch, long id) {
        long first = transaction
                .operations()
                .firstOfBatch(batch.key())
                .map(Operation::id)
                .orElse(id);
        Batch extended = new Batch(first, id, batch.key(), batch.size(), batch.format());
        rows.putBatch(extended);
        return extended;
    }

    private void deliver(Operation claimed, OperationRows.Contents contents, Instant now, @Nullable Instant keptUntil) {
        int count = contents.count();

        if (keptUntil == null) {
            transaction.retention().strip(claimed, contents);
        } else {
            rows.setAll(claimed, "(receipt, kept_until, checkpoint) = (0, ?7, NULL)", keptUntil);
        }
        kinds.add(
                claimed.lane().kind(), new KindCounts(-count, 0, -contents.bytes(), claimed.isAbort() ? 0 : count, 0));
        if (!claimed.isAbort()) {
            kinds.setLastDelivery(claimed.lane().kind(), now, claimed.address());
            transaction.events().add(new Event.Delivered(claimed.with(State.DELIVERED, claimed.delivery()), count));
        }
    }

    /** Stores the progress, and parks or frees the unit as that says. */
    private void move(Operation operation, DeliveryState delivery, Receipts.@Nullable Excerpt reply) {
        State to = delivery.state();
        // A row that is parked must have an error at every moment.
        if (to == State.PARKED) {
            rows.setProgress(operation, delivery, reply);
        }
        boolean changes = (to == State.PARKED) != (operation.state() == State.PARKED);
        if (changes) {
            transaction.chains().changed(operation, null);
        }
        if (to == State.PARKED || operation.state() == State.PARKED) {
            int count = rows.setAll(
                    operation,
                    "parked_reason = ?7, superseded = iif(?8, max(superseded, id), 0)",
                    delivery.parkedReason(),
                    delivery.superseded());
            kinds.add(
                    operation.lane().kind(),
                    KindCounts.of(operation.state(), -count, 0).plus(KindCounts.of(to, count, 0)));
            if (changes && to == State.PARKED) {
                transaction.events().add(new Event.Parked(operation.with(to, delivery), count));
            }
        }
        if (to != State.PARKED) {
            rows.setProgress(operation, delivery, reply);
        }
    }

    private void release(Operation claimed, Deadline hold, Route route) {
        LaneState lane = lanes.of(claimed.lane());
        lanes.point(LaneOrder.afterAttempt(lane, route, hold, queue(lane)));
    }

    private void parkOverwritten(Operation write, Outcome outcome) {
        for (Operation older : transaction.overwrites().undoing(write, outcome)) {
            move(older, older.delivery().overwritten(write.id()), null);
        }
    }

    private void refresh(Lane lane) {
        LaneState state = lanes.of(lane);
        lanes.point(LaneOrder.afterChange(state, queue(state)));
    }

    private LaneOrder.Queue queue(LaneState lane) {
        return lanes.queue(lane.lane(), lane.head());
    }
}
