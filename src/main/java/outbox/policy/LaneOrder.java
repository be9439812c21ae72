package outbox.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Deadline;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;

/** Which operation of a lane goes next. The store asks whenever the lane or its operations have changed. */
public final class LaneOrder {
    /**
     * An operation that waits.
     *
     * @param awaits it follows one that is not delivered yet
     * @param behind an older operation of its lane is parked
     */
    public record Waiting(long id, String origin, boolean awaits, boolean behind) {}

    /** A lane's waiting operations. Each answer is null where there is none. */
    public interface Queue {
        @Nullable
        Waiting head();

        /** The first operation or batch that could be tried, from {@code id} on. */
        @Nullable
        Waiting from(long id);
    }

    private LaneOrder() {}

    /**
     * After the lane's operations have changed. Its backoff was for the operation that was next, and goes with that.
     */
    public static LaneState afterChange(LaneState lane, Queue queue) {
        LaneState pointed = point(withoutBackoff(lane), queue);
        return pointed.next() == lane.next() ? pointed.with(pointed.front(), lane.backoff()) : pointed;
    }

    /** After an attempt. */
    public static LaneState afterAttempt(LaneState lane, Route route, Deadline hold, Queue queue) {
        return point(lane.with(hold, route.backoff(), null).with(route.trouble()), queue);
    }

    /** After an operation is back in line. It may be older than those aside, so the lane starts again from its head. */
    public static LaneState afterReturn(LaneState lane, long id, Queue queue) {
        LaneTrouble trouble = lane.trouble();
        if (trouble == null) {
            return afterChange(lane.next() == id ? withoutBackoff(lane) : lane, queue);
        }
        return point(
                withoutBackoff(lane).with(trouble.with(LaneTrouble.Aside.NONE).withoutWitness()), queue);
    }

    /**
     * After a new operation has joined a lane in trouble. If it is the first that could be a witness, it need not wait
     * for the backoff, which may be hours.
     */
    public static LaneState afterArrival(LaneState lane, long id, Instant now, Queue queue) {
        LaneTrouble trouble = requireNonNull(lane.trouble());
        Waiting neighbour = queue.from(lane.next() + 1);
        boolean isNeighbour = neighbour != null && neighbour.id == id;
        boolean patienceOver = Attempted.isPatienceOver(trouble, now);
        return afterChange(isNeighbour && patienceOver ? withoutBackoff(lane) : lane, queue);
    }

    /**
     * Just before a claim: the trouble that the lane must have in place of its own, or null if that still holds. A
     * witness may be too late, or of no use since the destination has accepted something. And the config may have made
     * the lane strict.
     */
    public static @Nullable LaneTrouble correction(
            LaneState lane, KindConfig config, DestinationHealth health, Instant now) {
        LaneTrouble trouble = lane.trouble();
        if (trouble == null) {
            return null;
        }
        if (config.strict() && lane.next() != lane.head()) {
            return trouble.with(LaneTrouble.Aside.NONE).withoutWitness();
        }
        if (Witnesses.isTooLate(trouble.round(), now)) {
            return trouble.with(LaneTrouble.Round.before(trouble.round().number() + 1));
        }
        return trouble.hasWitness() && health.streak().count() == 0 ? trouble.withoutWitness() : null;
    }

    private static LaneState point(LaneState lane, Queue queue) {
        Waiting head = queue.head();
        if (head == null) {
            // A hold outlives the operation that caused it: the next one must not overtake that request.
            return LaneState.empty(lane.lane()).with(lane.hold(), Deadline.NONE, null);
        }
        LaneTrouble trouble = lane.trouble();
        if (trouble == null || head.awaits || head.id > trouble.triedUpTo()) {
            return pointAt(lane.with((LaneTrouble) null), head, head, lane.backoff());
        }
        if (trouble.hasWitness()) {
            Waiting witness = queue.from(trouble.round().witness());
            return witness != null && witness.id == trouble.round().witness()
                    ? pointAt(lane, head, witness, Deadline.NONE)
                    : point(lane.with(trouble.withoutWitness()), queue);
        }
        Waiting oldest = queue.from(trouble.aside().upTo() + 1);
        if (oldest != null) {
            return pointAt(lane, head, oldest, lane.backoff());
        }
        Waiting inTurn = requireNonNullElse(queue.from(trouble.lastInTurn() + 1), head);
        return pointAt(lane, head, inTurn, trouble.aside().backoff());
    }

    private static LaneState pointAt(LaneState lane, Waiting head, Waiting next, Deadline backoff) {
        return lane.with(new LaneState.Front(head.id, next.id, next.origin, head.behind, head.awaits), backoff);
    }

    private static LaneState withoutBackoff(LaneState lane) {
        return lane.with(lane.hold(), Deadline.NONE, lane.lease());
    }
}
