package outbox.policy;

import java.time.Duration;
import java.time.Instant;
import outbox.model.Appearance;
import outbox.model.Deadline;
import outbox.model.LaneState;
import outbox.model.Outcome;

/**
 * How a destination has been answering. It backs off as a whole when it is unavailable, or when several of its lanes
 * keep failing. After each backoff it gets one probe, and if that fails, some lanes that have not failed yet are tried.
 */
public record DestinationHealth(Backoff backoff, Streak streak, Evidence evidence, Appearance appearance) {
    public static final DestinationHealth NONE =
            new DestinationHealth(Backoff.NONE, Streak.NONE, Evidence.NONE, Appearance.UNKNOWN);

    /** So many failures in a row, from several lanes, back the whole destination off. */
    private static final int FAILURES_TO_BACK_OFF = 5;

    /** Fewer failures in a row than this are no outage, and the lanes that had them keep their backoffs. */
    private static final int BLIP = 3;

    /**
     * The wait of a whole destination.
     *
     * @param count how many there have been in a row; above zero, one request goes at a time
     * @param floor the server's Retry-After, which nothing lifts
     * @param tries the failures since the last wait
     */
    public record Backoff(int count, Deadline deadline, Deadline floor, int tries) {
        public static final Backoff NONE = new Backoff(0, Deadline.NONE, Deadline.NONE, 0);
    }

    public Instant dueAt() {
        return backoff.deadline.orLater(backoff.floor).until();
    }

    public boolean isBackingOff() {
        return backoff.count > 0;
    }

    /** Whether only one request may be in flight. */
    public boolean takesOneAtATime() {
        return isBackingOff() || streak.isOfSeveralLanes();
    }

    /** Of two lanes that may both go, whether {@code a} goes first. */
    public boolean prefers(LaneState a, LaneState b) {
        if (isBackingOff() && a.hasBackoff() != b.hasBackoff()) {
            // The probe is a lane that has failed, and after it come lanes that have not.
            return a.hasBackoff() == (backoff.tries == 0);
        }
        return a.turn() < b.turn();
    }

    /** Whether its failing lanes should try again at once, now that it has accepted an operation. */
    public boolean wasDown() {
        return streak.count() >= BLIP;
    }

    /** Whether the attempt's lane may go straight on to another operation. */
    static boolean allowsWitness(Attempted attempt, Verdict verdict) {
        DestinationHealth health = attempt.context().health();
        boolean beginsToBackOff = !health.isBackingOff() && isWide(health.streak.after(attempt, verdict));
        return !attempt.context().busy() && !backedOffMeanwhile(attempt) && !beginsToBackOff;
    }

    public static DestinationHealth after(Attempted attempt, Verdict verdict, Route route) {
        DestinationHealth health = attempt.context().health();
        Streak streak = health.streak.after(attempt, verdict);
        if (backedOffMeanwhile(attempt) && streak.since() == null) {
            // It stays unavailable, for the reason that the other request found.
            streak = new Streak(health.streak.since(), health.streak.why(), 0, null, health.streak.announced());
        }
        if (!route.hasWitness() && looksLikeAnOutage(attempt, verdict)) {
            streak = streak.asAnnounced();
        }
        return new DestinationHealth(
                health.backoffAfter(attempt, verdict, route, streak),
                streak,
                health.evidenceAfter(attempt, verdict),
                health.appearance.after(attempt.outcome(), attempt.claimed().id()));
    }

    private Evidence evidenceAfter(Attempted attempt, Verdict verdict) {
        if (verdict != Verdict.ACCEPTED) {
            return verdict.isFailure() ? evidence.afterFailure() : evidence;
        }
        boolean hadBeenFailing = evidence.isUnforgiven(attempt.failures());
        // A success straight after a wait shows only that time has passed, as when a daily quota is renewed.
        boolean isProbe = isBackingOff() && backoff.tries == 0 && !attempt.isWitness() && !backedOffMeanwhile(attempt);
        if (hadBeenFailing || (isProbe && streak.isOfSeveralLanes())) {
            return evidence.afterOutage();
        }
        return evidence.afterAcceptance(attempt.context().atClaim().evidence);
    }

    private Backoff backoffAfter(Attempted attempt, Verdict verdict, Route route, Streak newStreak) {
        Outcome outcome = attempt.outcome();
        boolean unavailable = outcome.type() == Outcome.Type.UNAVAILABLE;
        Deadline floor = unavailable
                ? backoff.floor.orLater(Deadline.after(attempt.now(), outcome.retryAfter()))
                : backoff.floor;
        if (backedOffMeanwhile(attempt)) {
            return new Backoff(backoff.count, backoff.deadline, floor, backoff.tries);
        }
        boolean wholeDestinationFails = unavailable || (verdict.isFailure() && isWide(newStreak));
        if (!wholeDestinationFails) {
            return Backoff.NONE;
        }
        if (triesMoreBeforeWaiting(attempt, verdict, route)) {
            return new Backoff(backoff.count, Deadline.NONE, floor, backoff.tries + 1);
        }
        Duration wait = attempt.policy().backoffAfter(backoff.count + 1, 1, attempt.draw());
        return new Backoff(backoff.count + 1, Deadline.after(attempt.now(), wait), floor, 0);
    }

    private boolean triesMoreBeforeWaiting(Attempted attempt, Verdict verdict, Route route) {
        Outcome outcome = attempt.outcome();
        if (outcome.type() == Outcome.Type.UNAVAILABLE) {
            // A "later" without a time may be about one operation, if its lane has a witness or has found it at fault.
            return outcome.retryAfter().isZero() && (route.hasWitness() || verdict == Verdict.AT_FAULT);
        }
        // The first wait begins at once. After each wait, a probe that fails may be followed by others.
        return isBackingOff() && (route.hasWitness() || triesAnotherLane(attempt));
    }

    private boolean triesAnotherLane(Attempted attempt) {
        return backoff.tries < Witnesses.width(backoff.count)
                && !attempt.endangersOthers()
                && attempt.backlog().hasUntriedLane();
    }

    /** One failure is no news. A second is, and so is a refusal that no other request can still contradict. */
    private static boolean looksLikeAnOutage(Attempted attempt, Verdict verdict) {
        if (attempt.outcome().is(Outcome.Mark.PORTAL)) {
            return true;
        }
        boolean isSecond = attempt.context().health().streak.since() != null;
        boolean refused =
                attempt.outcome().is(Outcome.Mark.REFUSED) && !attempt.context().busy();
        return verdict == Verdict.IN_DOUBT && (isSecond || refused);
    }

    private static boolean isWide(Streak streak) {
        return streak.isOfSeveralLanes() && streak.count() >= FAILURES_TO_BACK_OFF;
    }

    /** A request beside this one has already backed the destination off. This one neither doubles that nor lifts it. */
    private static boolean backedOffMeanwhile(Attempted attempt) {
        return attempt.context().health().backoff.count > attempt.context().atClaim().backoff.count;
    }
}
