package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Where a lane stands.
 *
 * @param head its oldest waiting operation; zero for none
 * @param next the one to go next, which is the head unless there is a detour
 * @param origin of the next
 * @param behind an operation older than the head is parked
 * @param awaiting the head follows an operation that is not delivered yet
 * @param turn among lanes that may go, the lowest goes first
 * @param hold a wait that nothing lifts
 * @param backoff a wait that is void once another operation is next
 * @param lease null unless an attempt is in flight
 */
public record LaneState(
        Lane lane,
        long head,
        long next,
        String origin,
        boolean behind,
        boolean awaiting,
        long turn,
        Deadline hold,
        Deadline backoff,
        @Nullable Lease lease,
        @Nullable Detour detour) {
    /** The claim on an operation, or on a batch. */
    public record Lease(long unitId, Instant claimedAt, Deadline deadline) {}

    public static LaneState empty(Lane lane) {
        return new LaneState(lane, 0, 0, "", false, false, 0, Deadline.NONE, Deadline.NONE, null, null);
    }

    public Destination destination() {
        return new Destination(lane.kind(), origin);
    }

    public Instant dueAt() {
        return hold.orLater(backoff).until();
    }

    public LaneState with(Deadline newHold, Deadline newBackoff, @Nullable Lease newLease) {
        return new LaneState(lane, head, next, origin, behind, awaiting, turn, newHold, newBackoff, newLease, detour);
    }

    public LaneState with(@Nullable Detour other) {
        return new LaneState(lane, head, next, origin, behind, awaiting, turn, hold, backoff, lease, other);
    }
}
