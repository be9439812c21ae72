package outbox.policy;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.model.LaneTrouble;
import outbox.model.Outcome;

/**
 * Chooses the operations that a lane tries out of turn, to learn whether its oldest is at fault. They are the next two,
 * and then some that were never tried, or else one of the others in turn.
 */
record Witnesses(Attempted attempt, Verdict verdict, LaneTrouble trouble) {
    /** @param inTurn it was taken for want of one that was never tried */
    record Choice(long id, boolean inTurn) {}

    /** What the backlog answers where it has no operation. */
    private static final long NONE = 0;

    /** The next two come first, so that one bad operation does not shuffle the good ones behind it. */
    private static final int NEIGHBOURS = 2;

    private static final int FIRST_WIDTH = 4;
    private static final int DOUBLINGS = 4;

    private static final Duration LONGEST_GAP = Duration.ofSeconds(1);
    private static final Duration STALE_AFTER = LONGEST_GAP.multipliedBy(2);
    private static final int ROUNDS_BETWEEN_LATE_WITNESSES = 8;

    /** How many untried operations a round may take. It doubles from 4 to 64. */
    static int width(int earlierRounds) {
        return FIRST_WIDTH << Math.min(earlierRounds, DOUBLINGS);
    }

    /** Null to end the round. */
    @Nullable
    Choice next() {
        if (!mayPass() || attempt.endangersOthers() || !DestinationHealth.allowsWitness(attempt, verdict)) {
            return null;
        }
        Choice choice = mustWaitFirst() ? afterAWait() : atOnce();
        return choice == null || mayBeUndone(choice.id) ? null : choice;
    }

    /** Null if the next witness has to wait first. */
    @Nullable
    Instant staleAt() {
        return mustWaitFirst() ? null : attempt.now().plus(STALE_AFTER);
    }

    /**
     * Whether a witness that was to go at once has been held up, as by the end of a run or by a pause. The outage may
     * have ended meanwhile, so the oldest operation must go first. Every eighth round keeps its witness all the same,
     * or a lane that is always held up would never pass a bad operation.
     */
    static boolean isTooLate(LaneTrouble.Round round, Instant now) {
        boolean isKept = (round.number() + 1) % ROUNDS_BETWEEN_LATE_WITNESSES == 0;
        return round.staleAt() != null && now.isAfter(round.staleAt()) && !isKept;
    }

    private boolean mayPass() {
        Outcome outcome = attempt.outcome();
        if (attempt.config().strict()) {
            return false;
        }
        if (outcome.type() == Outcome.Type.UNAVAILABLE && !outcome.is(Outcome.Mark.THROTTLED)) {
            // A server that asks everyone to wait is taken at its word.
            return false;
        }
        boolean parkedWitness = verdict == Verdict.REJECTED;
        return outcome.is(Outcome.Mark.REFUSED) || parkedWitness || attempt.isPatienceOver();
    }

    private @Nullable Choice atOnce() {
        int tried = trouble.round().tries();
        long neighbour = tried < NEIGHBOURS ? neighbour() : NONE;
        if (neighbour != NONE) {
            return new Choice(neighbour, false);
        }
        long untried = untried();
        if (untried != NONE) {
            return tried < NEIGHBOURS + width(trouble.round().number()) ? new Choice(untried, false) : null;
        }
        return tried <= NEIGHBOURS ? inTurn() : null;
    }

    /** An outage that ends during the wait lets the witness arrive first. So there is only one, and seldom. */
    private @Nullable Choice afterAWait() {
        if (attempt.isWitness()) {
            return null;
        }
        long untried = untried();
        boolean isFirst = untried != NONE && untried == neighbour();
        if (!isFirst && trouble.round().number() % ROUNDS_BETWEEN_LATE_WITNESSES != 0) {
            return null;
        }
        return untried != NONE ? new Choice(untried, false) : inTurn();
    }

    private boolean mustWaitFirst() {
        return attempt.outcome().is(Outcome.Mark.TIMED_OUT)
                || !attempt.outcome().retryAfter().isZero()
                || attempt.config().gap().compareTo(LONGEST_GAP) > 0;
    }

    private long neighbour() {
        return attempt.backlog().firstFrom(attempt.claimed().lastId() + 1);
    }

    private long untried() {
        return attempt.backlog().firstFrom(trouble.triedUpTo() + 1);
    }

    /**
     * The next operation that has been tried before, going round the lane, which includes the ones that have stepped
     * aside. Null if this round has tried them all.
     */
    private @Nullable Choice inTurn() {
        long next = firstFromOrOldest(trouble.lastInTurn() + 1);
        boolean wasTriedThisRound =
                next > trouble.aside().upTo() && next <= attempt.claimed().lastId();
        if (wasTriedThisRound) {
            boolean anyAside = trouble.aside().upTo() != 0;
            next = anyAside ? firstFromOrOldest(attempt.claimed().lastId() + 1) : neighbour();
        }
        return next == NONE || next == attempt.claimed().id() ? null : new Choice(next, true);
    }

    private long firstFromOrOldest(long id) {
        long found = attempt.backlog().firstFrom(id);
        return found != NONE ? found : attempt.backlog().firstFrom(1);
    }

    /** A gateway's error or a lost reply may hide that a newer write was applied, and the older would then undo it. */
    private boolean mayBeUndone(long witness) {
        Outcome outcome = attempt.outcome();
        return outcome.is(Outcome.Mark.UNANSWERED)
                && !outcome.isOwnError()
                && attempt.backlog().overwritesOlder(witness);
    }
}
