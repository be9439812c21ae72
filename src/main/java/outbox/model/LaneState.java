package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane stands.
 *
 * @param origin of its head
 * @param head its oldest waiting operation; zero for none
 * @param behind an operation older than the head is parked
 * @param turn among lanes that may go, the lowest goes first
 * @param hold a wait that nothing lifts
 * @param backoff the head's own wait
 * @param lease null unless an attempt is in flight
 */
public record LaneState(
        Lane lane,
        String origin,
        long head,
        boolean behind,
        long turn,
        Deadline hold,
        Deadline backoff,
        @Nullable Lease lease) {
    /** The claim on an operation, or on a batch. */
    public record Lease(long unitId, Instant claimedAt, Deadline deadline) {}

    public static LaneState empty(Lane lane) {
        return new LaneState(lane, "", 0, false, 0, Deadline.NONE, Deadline.NONE, null);
    }

    public Destination destination() {
        return new Destination(lane.kind(), origin);
    }

    public Instant dueAt() {
        return hold.orLater(backoff).until();
    }

    public LaneState with(Deadline newHold, Deadline newBackoff, @Nullable Lease newLease) {
        return new LaneState(lane, origin, head, behind, turn, newHold, newBackoff, newLease);
    }
}
