package outbox.store.tables;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.model.Batch;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.KindCounts;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.Removal;
import outbox.model.Role;
import outbox.model.State;
import outbox.policy.LaneOrder;
import outbox.policy.Route;
import outbox.policy.Transition;
import outbox.store.sqlite.SqlError;

/**
 * Every change to the state of an operation. Each takes the operation as the caller saw it in this transaction or
 * claimed it, moves its batch along with it, keeps the lane and the counts in step, and adds what happened to the
 * transaction's events.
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
        Operation added = addAsItWas(given);
        if (added.state() == State.PARKED) {
            transaction.events().add(new Event.Parked(added, 1));
        }
        return added;
    }

    /** As {@link #add}, for one from another store. That it is parked is no news. */
    public Operation addAsItWas(Operation given) {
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
            store(operation.with(State.PENDING, DeliveryState.NONE), operation.delivery(), null);
        }
        if (operation.state() != State.PARKED) {
            join(operation);
        }
        if (operation.awaits()) {
            transaction.events().add(new Event.FollowerAdded(operation.id()));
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
        Operation claimed = head.with(State.IN_FLIGHT, head.delivery().claimed(now));
        transaction.events().add(new Event.Claimed(claimed));
        return claimed;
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
        Receipts.Excerpt kept = transition.keepsReply() ? receipts.keep(claimed, outcome) : Receipts.Excerpt.NONE;
        if (transition.state() == State.DELIVERED) {
            deliver(claimed, transition, kept, outcome, now);
        } else if (transition.state() == State.PARKED) {
            receipts.handOver(rows.contents(claimed, false).waiters(), outcome);
            move(claimed, transition.delivery(), kept);
            receipts.keepCause(claimed, outcome);
        } else {
            move(claimed, transition.delivery(), kept);
        }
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
    public void supersede(Operation write, long byId) {
        move(write, write.delivery().overwritten(byId), null);
        refresh(write.lane());
    }

    /**
     * pending or parked → pending in its old place, with its attempts afresh and no backoff. Returns it as it now is.
     */
    public Operation revive(Operation operation) {
        if (operation.delivery().parkedReason() == Reason.EXPIRED) {
            rows.setAll(operation, "ttl_waived = 1");
        }
        Operation revived = operation.with(State.PENDING, operation.delivery().revived());
        move(operation, revived.delivery(), null);
        rejoin(operation);
        transaction.events().add(new Event.Revived(revived));
        return revived;
    }

    /** delivered → pending, for one that is still whole. A person has decided that it is not too late. */
    public void replay(Operation delivered) {
        OperationRows.Contents contents = rows.contents(delivered, false);
        rows.setAll(delivered, "(receipt, kept_until, reply_to, ttl_waived) = (NULL, NULL, NULL, 1)");
        kinds.add(delivered.lane().kind(), KindCounts.of(State.PENDING, contents.count(), contents.bytes()));
        Operation pending = delivered.with(State.PENDING, delivered.delivery().replayed());
        rows.setProgress(pending, pending.delivery(), null);
        rejoin(pending);
        transaction.events().add(new Event.Replayed(pending));
    }

    /** pending or parked → gone. */
    public void remove(Operation operation, Removal removal) {
        OperationRows.Contents contents = rows.contents(operation, true);
        transaction.checkpoints().abandon(operation);
        transaction.knownKeys().remove(operation, removal);
        rows.delete(operation);
        kinds.add(operation.lane().kind(), KindCounts.of(operation.state(), -contents.count(), -contents.bytes()));
        if (removal == Removal.DROPPED) {
            kinds.add(operation.lane().kind(), new KindCounts(0, 0, 0, 0, contents.count()));
        }
        refresh(operation.lane());
        transaction.events().add(new Event.Removed(operation, removal, contents.count()));
    }

    /** Counts a notice that was never stored. */
    public void countDropped(String kind) {
        kinds.add(kind, new KindCounts(0, 0, 0, 0, 1));
        transaction.events().add(new Event.NoticeDropped(kind));
    }

    private void join(Operation added) {
        LaneState lane = lanes.of(added.lane());
        if (lane.isEmpty()) {
            lanes.point(LaneOrder.afterChange(lane, lanes.queue(lane.lane(), added.id())));
        } else if (lane.trouble() != null && lane.lease() == null) {
            lanes.point(LaneOrder.afterArrival(lane, added.id(), added.enqueuedAt(), queue(lane)));
        } else {
            lanes.noteArrival(lane.destination());
        }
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

    private void deliver(
            Operation claimed, Transition transition, Receipts.Excerpt reply, Outcome outcome, Instant now) {
        boolean keptWhole =
                transition.keptUntil() != null && claimed.role() != Role.ABORT && !transaction.isShortOfRoom();
        OperationRows.Contents contents = rows.contents(claimed, !keptWhole);
        transaction.receipts().handOver(contents.waiters(), outcome);
        long address = claimed.address();
        if (keptWhole) {
            rows.setAll(
                    claimed,
                    "(receipt, kept_until, address, checkpoint) = (0, ?7, ?8, NULL)",
                    transition.keptUntil(),
                    address);
            rows.setProgress(claimed, transition.delivery(), reply);
        } else {
            rows.stripWithProgress(
                    claimed, transaction.retention().receipt(claimed, contents, address), transition.delivery(), reply);
        }
        int count = contents.count();
        String kind = claimed.lane().kind();
        kinds.add(kind, KindCounts.of(State.IN_FLIGHT, -count, -contents.bytes()));
        if (claimed.role() != Role.ABORT) {
            kinds.add(kind, KindCounts.of(State.DELIVERED, count, 0));
            kinds.setLastDelivery(kind, now, address);
            transaction
                    .events()
                    .add(new Event.Delivered(
                            claimed.with(State.DELIVERED, claimed.delivery()),
                            contents.ids(),
                            outcome.status(),
                            outcome.kept()));
        }
    }

    /** As {@link #store}, with an event if that parks it. */
    private void move(Operation operation, DeliveryState delivery, Receipts.@Nullable Excerpt reply) {
        int count = store(operation, delivery, reply);
        if (delivery.state() == State.PARKED && operation.state() != State.PARKED) {
            transaction.events().add(new Event.Parked(operation.with(State.PARKED, delivery), count));
        }
    }

    /**
     * Stores the progress, and parks or frees the unit as that says. Returns how many operations that parked or freed.
     */
    private int store(Operation operation, DeliveryState delivery, Receipts.@Nullable Excerpt reply) {
        // A row that is parked must have an error at every moment.
        if (delivery.state() == State.PARKED) {
            rows.setProgress(operation, delivery, reply);
            return setParking(operation, delivery);
        }
        int count = operation.state() == State.PARKED ? setParking(operation, delivery) : 0;
        rows.setProgress(operation, delivery, reply);
        return count;
    }

    private int setParking(Operation operation, DeliveryState delivery) {
        int count = rows.setAll(
                operation,
                "spare = NULL, parked_reason = ?7, superseded = iif(?8, max(superseded, id), 0)",
                delivery.parkedReason(),
                delivery.superseded());
        KindCounts moved = KindCounts.of(operation.state(), -count, 0).plus(KindCounts.of(delivery.state(), count, 0));
        kinds.add(operation.lane().kind(), moved);
        return count;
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

    void refresh(Lane lane) {
        LaneState state = lanes.of(lane);
        lanes.point(LaneOrder.afterChange(state, queue(state)));
    }

    private LaneOrder.Queue queue(LaneState lane) {
        return lanes.queue(lane.lane(), lane.head());
    }
}
