package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a lane gets past operations that fail. A lane has one from its head's first failure until none that has failed is
 * left. The numbers that mark places are ids.
 *
 * @param from the first waiting operation from here goes next; if there is none, the head does after {@code revisit}
 * @param frontier those below it have been tried, and may be passed
 * @param cleared those below it no longer hold the lane up, since others have succeeded beside them
 * @param revisit when to start again from the head
 */
public record Detour(long from, long frontier, long cleared, Deadline revisit, Spell spell, Round round) {
    public static final Detour NONE = new Detour(0, 0, 0, Deadline.NONE, Spell.NONE, Round.NONE);

    /**
     * The failures since the lane's last delivery.
     *
     * @param refused the last was a refusal
     * @param shared a later operation has been tried, and has failed too
     */
    public record Spell(@Nullable Instant since, boolean refused, boolean shared) {
        public static final Spell NONE = new Spell(null, false, false);
    }

    /**
     * One go at the lane, from its oldest operation on.
     *
     * @param number of the rounds before it in this spell
     * @param tries the failures in it so far; above zero, the next operation is being tried out of turn
     * @param epoch its destination's, at the last of those
     * @param rotation the last that was tried for want of one that never was
     */
    public record Round(int number, int tries, long epoch, long rotation) {
        public static final Round NONE = new Round(0, 0, 0, 0);
    }

    /** With {@code id} or the first after it to go next, and no round under way. */
    public Detour at(long id) {
        return new Detour(id, frontier, cleared, revisit, spell, new Round(round.number, 0, 0, round.rotation));
    }
}
