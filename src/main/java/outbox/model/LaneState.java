package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane stands.
 *
 * @param turn among lanes that may go, the lowest goes first
 * @param hold a wait that nothing lifts
 * @param backoff a wait that is void once another operation is next
 * @param lease null unless an attempt is in flight
 * @param trouble null unless some of its operations are failing
 */
public record LaneState(
        Lane lane,
        Front front,
        long turn,
        Deadline hold,
        Deadline backoff,
        @Nullable Lease lease,
        @Nullable LaneTrouble trouble) {

    /**
     * The operations at the front of a lane.
     *
     * @param head its oldest waiting operation; zero for none
     * @param next the operation to go next, which is the head unless the lane is in trouble
     * @param origin of the next
     * @param behind an operation older than the head is parked
     * @param awaiting the head follows an operation that is not delivered yet
     */
    public record Front(long head, long next, String origin, boolean behind, boolean awaiting) {
        public static final Front NONE = new Front(0, 0, "", false, false);
    }

    /** The claim on an operation, or on a batch. */
    public record Lease(long unitId, Instant claimedAt, Deadline deadline) {}

    public static LaneState empty(Lane lane) {
        return new LaneState(lane, Front.NONE, 0, Deadline.NONE, Deadline.NONE, null, null);
    }

    public long head() {
        return front.head;
    }

    public long next() {
        return front.next;
    }

    public boolean isEmpty() {
        return front.head == 0;
    }

    public boolean isTryingWitnesses() {
        return trouble != null && trouble.hasWitness();
    }

    public Destination destination() {
        return new Destination(lane.kind(), front.origin);
    }

    public Instant dueAt() {
        return hold.orLater(backoff).until();
    }

    /** Whether it has backed off since its last attempt, even if that is over. */
    public boolean hasBackoff() {
        return !backoff.length().isZero();
    }

    /** Whether it has had to wait since its last attempt, even if that wait is over. */
    public boolean hasWait() {
        return !dueAt().equals(Instant.EPOCH);
    }

    public LaneState with(Deadline newHold, Deadline newBackoff, @Nullable Lease newLease) {
        return new LaneState(lane, front, turn, newHold, newBackoff, newLease, trouble);
    }

    public LaneState with(@Nullable LaneTrouble other) {
        return new LaneState(lane, front, turn, hold, backoff, lease, other);
    }

    public LaneState with(Front other, Deadline newBackoff) {
        return new LaneState(lane, other, turn, hold, newBackoff, lease, trouble);
    }

    public LaneState withTurn(long other) {
        return new LaneState(lane, front, other, hold, backoff, lease, trouble);
    }
}
