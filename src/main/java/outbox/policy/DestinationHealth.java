package outbox.policy;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import outbox.model.Appearance;
import outbox.model.Deadline;
import outbox.model.Outcome;
import outbox.model.Setbacks;

/**
 * How a destination has been answering.
 *
 * @param failures backoffs in a row; above zero, one probe goes at a time
 * @param floor the server's Retry-After, which nothing lifts
 */
public record DestinationHealth(
        int failures, Deadline backoff, Deadline floor, Streak streak, Evidence evidence, Appearance appearance) {
    public static final DestinationHealth NONE =
            new DestinationHealth(0, Deadline.NONE, Deadline.NONE, Streak.NONE, Evidence.NONE, Appearance.UNKNOWN);

    /** So many failures in a row, from several lanes, back the whole destination off. */
    private static final int FAILURES_TO_BACK_OFF = 5;

    /**
     * What has happened since it last accepted an operation.
     *
     * @param count failures and refusals that were not an operation's own
     * @param group the one group that they all came from, or null once they came from several
     * @param refusals how many operations in a row got the status {@code refusal}
     * @param announced it has been reported as an outage
     */
    public record Streak(
            @Nullable Instant since,
            String why,
            int count,
            @Nullable String group,
            int refusals,
            int refusal,
            boolean announced) {
        public static final Streak NONE = new Streak(null, "", 0, null, 0, 0, false);

        boolean isWide(int least) {
            return count >= least && group == null;
        }
    }

    public Instant dueAt() {
        return backoff.orLater(floor).until();
    }

    /** Whether only one request may be in flight. */
    public boolean isProbed() {
        return failures > 0 || streak.isWide(2);
    }

    /** Whether the attempt's lane may go straight on to another operation. */
    static boolean allowsRound(Attempted attempt, Verdict verdict) {
        DestinationHealth health = attempt.health();
        boolean backsOff = health.failures == 0
                && health.streakWith(attempt, verdict, false).isWide(FAILURES_TO_BACK_OFF);
        return !attempt.busy() && !isOvertaken(attempt) && !backsOff;
    }

    /** {@code roundGoesOn} if the attempt's lane is about to try another operation. */
    public static DestinationHealth after(Attempted attempt, Verdict verdict, boolean roundGoesOn) {
        DestinationHealth health = attempt.health();
        Streak streak = health.streakWith(attempt, verdict, !roundGoesOn);
        Evidence evidence = verdict.type() == Outcome.Type.DONE
                ? health.evidence.accepted(attempt.setbacks(), attempt.atClaim().evidence())
                : verdict.setback() ? health.evidence.failed(streak.refusals >= Verdict.REFUSALS) : health.evidence;
        boolean unavailable = verdict.type() == Outcome.Type.UNAVAILABLE;
        boolean wide = verdict.type() == Outcome.Type.RETRY && streak.isWide(FAILURES_TO_BACK_OFF);
        // Among lanes that are refused there may be one that would not be, so each round tries twice as many new ones.
        boolean searching = verdict.refused()
                && attempt.setbacks().count() == 0
                && streak.count < 8L << Math.min(health.failures, 20);
        int failures = health.failures;
        Deadline backoff = health.backoff;
        if (!isOvertaken(attempt) && (unavailable || (wide && (failures == 0 || !(roundGoesOn || searching))))) {
            backoff = Deadline.after(attempt.now(), attempt.policy().backoffAfter(++failures, 1, attempt.draw()));
        } else if (!isOvertaken(attempt) && !wide) {
            failures = 0;
            backoff = Deadline.NONE;
        }
        Deadline floor = failures == 0
                ? Deadline.NONE
                : health.floor.orLater(Deadline.after(
                        attempt.now(), unavailable ? attempt.outcome().retryAfter() : Duration.ZERO));
        return new DestinationHealth(
                failures,
                backoff,
                floor,
                streak,
                evidence,
                health.appearance.after(attempt.outcome(), attempt.claimed().id()));
    }

    /** How many operations in a row have got the attempt's refusal, with this one. */
    int refusalsWith(Attempted attempt) {
        boolean counted = attempt.setbacks().refused() && attempt.setbacks().epoch() == evidence.epoch();
        return Objects.equals(attempt.outcome().status(), streak.refusal) ? streak.refusals + (counted ? 0 : 1) : 1;
    }

    /** A request beside this one has already backed the destination off. This one neither doubles that nor lifts it. */
    private static boolean isOvertaken(Attempted attempt) {
        return attempt.health().failures > attempt.atClaim().failures;
    }

    private Streak streakWith(Attempted attempt, Verdict verdict, boolean roundOver) {
        Outcome outcome = attempt.outcome();
        if (verdict.type() == Outcome.Type.DONE) {
            return failures > attempt.atClaim().failures
                    ? new Streak(streak.since, streak.why, 0, null, 0, 0, streak.announced)
                    : Streak.NONE;
        }
        boolean refusal = outcome.is(Outcome.Mark.REFUSED)
                && (verdict.refused() || !attempt.setbacks().refused());
        int refusals = refusal ? refusalsWith(attempt) : streak.refusals;
        int status = refusal ? requireNonNull(outcome.status()) : streak.refusal;
        if (verdict.type() == Outcome.Type.REJECTED || (verdict.own() && verdict.type() == Outcome.Type.RETRY)) {
            boolean over = streak.count == 0 && !isOvertaken(attempt);
            return new Streak(
                    over ? null : streak.since,
                    streak.why,
                    streak.count,
                    streak.group,
                    refusals,
                    status,
                    streak.announced && !over);
        }
        String lane = attempt.claimed().lane().group();
        boolean counts = verdict.type() == Outcome.Type.RETRY;
        String group = !counts ? streak.group : streak.count == 0 || lane.equals(streak.group) ? lane : null;
        boolean answered = !outcome.is(Outcome.Mark.SILENT) || outcome.is(Outcome.Mark.PORTAL);
        boolean sure =
                streak.since != null || verdict.doubt() == Setbacks.Doubt.DOUBTED || outcome.is(Outcome.Mark.PORTAL);
        Instant since = Deadline.sooner(streak.since, attempt.now());
        return new Streak(
                since,
                outcome.detail(),
                streak.count + (counts ? 1 : 0),
                group,
                refusals,
                status,
                streak.announced || (answered && sure && roundOver));
    }
}
