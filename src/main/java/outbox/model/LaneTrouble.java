package outbox.model;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a lane remembers while some of its operations are failing. {@code policy.Route} has the rule that uses it.
 *
 * @param since the first of those failures
 * @param triedUpTo the newest operation that has failed. Once the lane's head is newer, the trouble is over.
 * @param lastInTurn the operation that was last taken when the failing ones went in turn
 */
public record LaneTrouble(Instant since, long triedUpTo, long lastInTurn, Aside aside, Round round) {
    /**
     * The operations that have stepped aside, which are always the lane's oldest.
     *
     * @param upTo the newest of them; zero for none
     * @param backoff none of them is tried again before this ends
     */
    public record Aside(long upTo, Deadline backoff) {
        public static final Aside NONE = new Aside(0, Deadline.NONE);
    }

    /**
     * One go at the lane: its oldest operation, and then any witnesses.
     *
     * @param number of the rounds before this one, since the lane's last delivery
     * @param tries the attempts of this round so far
     * @param witness the operation to try next; zero between rounds
     * @param staleAt when the witness is too late to be sent at once; null for a witness that has to wait anyway
     * @param backoff how long the lane waits once this round is over
     */
    public record Round(
            int number, int tries, long witness, @Nullable Instant staleAt, Duration backoff) {
        public static Round before(int number) {
            return new Round(number, 0, 0, null, Duration.ZERO);
        }
    }

    public static LaneTrouble beginning(Instant now) {
        return new LaneTrouble(now, 0, 0, Aside.NONE, Round.before(0));
    }

    public boolean hasWitness() {
        return round.witness != 0;
    }

    public LaneTrouble with(Round other) {
        return new LaneTrouble(since, triedUpTo, lastInTurn, aside, other);
    }

    public LaneTrouble with(Aside other) {
        return new LaneTrouble(since, triedUpTo, lastInTurn, other, round);
    }

    public LaneTrouble withTriedUpTo(long id) {
        return new LaneTrouble(since, id, lastInTurn, aside, round);
    }

    public LaneTrouble withLastInTurn(long id) {
        return new LaneTrouble(since, triedUpTo, id, aside, round);
    }

    /** So that the lane goes back to its oldest operation. */
    public LaneTrouble withoutWitness() {
        return with(Round.before(round.number));
    }
}
