package outbox.policy;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Deadline;
import outbox.model.Detour;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;

/**
 * Which operation of a lane goes after an attempt, and when.
 *
 * <p>One that fails holds its lane, until it may be passed. From then on the lane goes in rounds: its three oldest in
 * order, then some that were never tried, or else each of the others in turn. Every round begins with the oldest, and
 * so does the lane after a delivery, which is what keeps the order when an outage ends. One that fails while others
 * succeed is cleared out of the way, and is tried again now and then.
 */
public record Route(@Nullable Detour detour, Deadline backoff) {
    private static final int OLDEST = 3;

    /** Times {@code max_backoff}, which makes an hour for an operation that may be passed, and six for a costly one. */
    private static final int PASSABLE_STRETCH = 12;

    private static final int COSTLY_STRETCH = 72;

    /** An attempt that sent this much is costly, and waits a backoff for each quarter of it. */
    private static final long COSTLY_BYTES = 64 << 10;

    private static final Duration LONGEST_GAP = Duration.ofSeconds(1);
    private static final int FAILURES_BEFORE_A_GAP = 6;
    private static final int FAILURES_BETWEEN_GAPS = 8;

    public static Route after(Attempted attempt, Verdict verdict, Transition transition) {
        Detour detour = attempt.detour();
        Operation operation = attempt.claimed();
        long after = operation.lastId() + 1;
        if (transition.state() == State.DELIVERED) {
            // Whatever it has just overtaken gets another try first.
            long from = operation.id() >= detour.cleared() ? detour.cleared() : after;
            // If it went although a revisit was due, those behind it get their turn too.
            Instant left = requireNonNull(operation.delivery().lastAttemptAt());
            Deadline revisit = operation.id() >= detour.cleared()
                            && detour.revisit().until().isBefore(left)
                    ? Deadline.after(attempt.now(), detour.revisit().length())
                    : detour.revisit();
            Detour next = new Detour(
                    from,
                    Math.max(detour.frontier(), after),
                    Math.max(detour.cleared(), after),
                    revisit,
                    Detour.Spell.NONE,
                    Detour.Round.NONE);
            return new Route(detour.frontier() == 0 ? null : next, Deadline.NONE);
        }
        if (transition.delivery().parkedReason() == Reason.UNCERTAIN
                && !attempt.outcome().is(Outcome.Mark.UNSURE)) {
            // Each further try may leave one more operation uncertain.
            int failures = attempt.health().streak().count() + 1;
            return new Route(interrupted(detour), wait(attempt, failures, 1));
        }
        if (transition.state() == State.PARKED) {
            return new Route(detour, Deadline.NONE);
        }
        int failures = Math.max(
                transition.delivery().setbacks().count(), detour.round().number() + 1);
        Deadline wait = verdict.type() == Outcome.Type.RETRY || verdict.passable()
                ? wait(attempt, failures, verdict.passable() && !verdict.refused() ? PASSABLE_STRETCH : 1)
                : attempt.outcome().sentBytes() >= COSTLY_BYTES
                        ? wait(attempt, attempt.health().failures() + 1, 1)
                        : Deadline.NONE;
        if (!verdict.setback()) {
            return new Route(interrupted(detour), wait);
        }
        if (verdict.own() && verdict.passable()) {
            Detour next = new Detour(
                    after,
                    Math.max(detour.frontier(), after),
                    Math.max(detour.cleared(), after),
                    wait.orLater(detour.revisit()),
                    operation.id() < detour.cleared() ? detour.spell() : Detour.Spell.NONE,
                    Detour.Round.NONE);
            return new Route(next, Deadline.NONE);
        }
        return stuck(attempt, verdict, wait);
    }

    /** After an attempt that said nothing of its operation. A round that was under way starts again. */
    public static Detour interrupted(Detour detour) {
        return detour.round().tries() > 0 ? detour.at(detour.cleared()) : detour;
    }

    /** The detour to take in place of one that no longer holds; null if it does. */
    public static @Nullable Detour correction(LaneState lane, KindConfig config, Evidence evidence, Instant horizon) {
        Detour detour = lane.detour();
        if (detour == null || lane.next() == lane.head()) {
            return null;
        }
        // One that was just cleared, and has made its lane wait, does not go again before the next has had its turn.
        boolean owed = !lane.hold().length().isZero() && lane.backoff().length().isZero();
        boolean over = detour.round().tries() > 0
                ? detour.round().epoch() != evidence.epoch()
                : !owed && !detour.revisit().until().isAfter(horizon);
        return over || config.strict() ? detour.at(0) : null;
    }

    public boolean roundGoesOn() {
        return detour != null && detour.round().tries() > 0;
    }

    /** Nothing shows yet that the fault is the operation's own. */
    private static Route stuck(Attempted attempt, Verdict verdict, Deadline wait) {
        Detour detour = attempt.detour();
        Detour.Round round = detour.round();
        long id = attempt.claimed().id();
        // One that was cleared stays passable, although it holds the lane again until something is accepted.
        Instant since = Deadline.sooner(
                detour.spell().since(),
                id < detour.cleared() ? attempt.now().minus(Verdict.HOLDS_LANE_FOR) : attempt.now());
        Detour.Spell spell = new Detour.Spell(
                since,
                verdict.refused(),
                detour.spell().shared()
                        || (round.tries() > 0 && attempt.setbacks().count() == 0));
        long cleared = Math.min(detour.cleared(), id);
        long frontier = verdict.passable()
                ? Math.max(detour.frontier(), attempt.claimed().lastId() + 1)
                : Math.min(detour.frontier(), id);
        Deadline revisit = !verdict.passable()
                ? detour.revisit()
                : round.tries() == 0 && cleared == 0 ? wait : wait.orLater(detour.revisit());
        long next = verdict.passable() ? explorer(attempt, verdict, frontier) : 0;
        if (next == 0) {
            Detour.Round over = new Detour.Round(round.number() + 1, 0, 0, round.rotation());
            return new Route(
                    new Detour(cleared, frontier, cleared, revisit, spell, over), verdict.passable() ? revisit : wait);
        }
        long rotation = next < frontier && (round.tries() + 1 >= OLDEST || hasGap(attempt)) ? next : round.rotation();
        Detour.Round on = new Detour.Round(
                round.number(), round.tries() + 1, attempt.health().evidence().epoch(), rotation);
        return new Route(new Detour(next, frontier, cleared, revisit, spell, on), Deadline.NONE);
    }

    /** The operation to try out of turn; zero to end the round. */
    private static long explorer(Attempted attempt, Verdict verdict, long frontier) {
        Outcome outcome = attempt.outcome();
        boolean unanswered = outcome.is(Outcome.Mark.UNANSWERED);
        if (!DestinationHealth.allowsRound(attempt, verdict)
                || (unanswered && attempt.policy().keyLifetime() != null)) {
            return 0;
        }
        long next = candidate(attempt, verdict, frontier);
        // A gateway's error or a lost reply may hide that the newer write was applied, and the older would then undo
        // it.
        boolean mayHide = unanswered && !outcome.isOwnError();
        return next != 0 && mayHide && attempt.backlog().overwritesOlder(next) ? 0 : next;
    }

    private static long candidate(Attempted attempt, Verdict verdict, long frontier) {
        Attempted.Backlog backlog = attempt.backlog();
        Detour.Round round = attempt.detour().round();
        int tried = round.tries() + 1;
        long following = backlog.firstFrom(attempt.claimed().lastId() + 1);
        if (hasGap(attempt)) {
            // An outage that ends in the gap costs the order, so once it looks like one, these tries are rare.
            int failures = attempt.setbacks().count() + 1;
            boolean due = !attempt.detour().spell().shared() || failures % FAILURES_BETWEEN_GAPS == 0;
            if (tried > 1 || failures < FAILURES_BEFORE_A_GAP || !due) {
                return 0;
            }
        } else if (tried < OLDEST) {
            return following;
        }
        long fresh = backlog.firstFrom(frontier);
        if (fresh != 0) {
            return tried < OLDEST + (verdict.refused() ? 4 << Math.min(round.number(), 14) : 1) ? fresh : 0;
        }
        long rotated = backlog.firstFrom(Math.max(round.rotation() + 1, following));
        return tried > OLDEST || following == 0 ? 0 : rotated != 0 ? rotated : following;
    }

    /** Whether the lane's next request has to wait. */
    private static boolean hasGap(Attempted attempt) {
        Outcome outcome = attempt.outcome();
        return outcome.is(Outcome.Mark.TIMED_OUT)
                || !outcome.retryAfter().isZero()
                || attempt.config().gap().compareTo(LONGEST_GAP) > 0;
    }

    private static Deadline wait(Attempted attempt, int failures, int stretch) {
        RetryPolicy policy = attempt.policy();
        Duration usual = policy.backoffAfter(failures, stretch, attempt.draw());
        long sent = attempt.outcome().sentBytes();
        // The first failure is most often a blip, so the cost counts more with each.
        long factor = sent < COSTLY_BYTES
                ? 0
                : Math.min(Math.min(4 * sent / COSTLY_BYTES, COSTLY_STRETCH), 1L << Math.min(2 * (failures - 1), 8));
        Duration costly = policy.backoffAfter(failures, 1, attempt.draw()).multipliedBy(factor);
        return Deadline.after(attempt.now(), usual).orLater(Deadline.after(attempt.now(), costly));
    }
}
