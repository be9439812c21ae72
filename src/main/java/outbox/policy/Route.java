package outbox.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.LaneTrouble;
import outbox.model.State;
import outbox.util.Durations;

/**
 * How a lane goes on after an attempt.
 *
 * <ol>
 *   <li>A lane sends its oldest operation that has not stepped aside. If that fails, the lane backs off.
 *   <li>After a refusal, or once it has been failing for 30 minutes, it first tries some {@link Witnesses}.
 *   <li>When a witness is accepted, the lane starts again from its oldest. If that fails again it is at fault: it parks
 *       if it was refused, and otherwise steps aside once the 30 minutes are over.
 *   <li>Those that have stepped aside are tried in turn, now and then, when nothing else waits.
 * </ol>
 *
 * @param trouble what the lane is to remember; null for nothing
 */
public record Route(@Nullable LaneTrouble trouble, Deadline backoff) {
    public static Route after(Attempted attempt, Verdict verdict, Transition transition) {
        if (verdict == Verdict.ACCEPTED) {
            return afterAcceptance(attempt);
        }
        if (verdict == Verdict.OFFLINE) {
            return new Route(interrupted(attempt.context().trouble()).trouble, Backoffs.whileOffline(attempt));
        }
        if (transition.state() == State.PARKED && !attempt.isWitness()) {
            Deadline backoff = attempt.endangersOthers() ? Backoffs.afterUncertain(attempt) : Deadline.NONE;
            return new Route(attempt.context().trouble(), backoff);
        }
        LaneTrouble trouble = attempt.trouble();
        trouble = trouble.withTriedUpTo(
                Math.max(trouble.triedUpTo(), attempt.claimed().lastId()));
        boolean wasAside = !attempt.isWitness()
                && attempt.claimed().id() <= trouble.aside().upTo();
        if (wasAside) {
            return afterTurnAside(attempt, verdict, trouble);
        }
        if (verdict == Verdict.AT_FAULT
                && attempt.isPatienceOver()
                && !attempt.config().strict()) {
            return stepAside(attempt, trouble);
        }
        return tryWitnessOrBackOff(attempt, verdict, trouble);
    }

    /** After an attempt that said nothing of its operation, the lane goes back to its oldest. */
    public static Route interrupted(@Nullable LaneTrouble trouble) {
        return new Route(trouble == null ? null : trouble.withoutWitness(), Deadline.NONE);
    }

    /** After a delivery, or a piece of an upload. */
    static Route afterAcceptance(Attempted attempt) {
        LaneTrouble trouble = attempt.context().trouble();
        if (trouble == null) {
            return new Route(null, Deadline.NONE);
        }
        if (attempt.failures().any() && !attempt.isWitness()) {
            // The outage is over, so the newer ones count as never tried.
            trouble = trouble.withTriedUpTo(attempt.claimed().id() - 1);
        }
        if (attempt.claimed().id() <= trouble.aside().upTo()) {
            // The others aside may be mended too, and get their places back.
            trouble = trouble.with(LaneTrouble.Aside.NONE);
        }
        return new Route(trouble.with(LaneTrouble.Round.before(0)), Deadline.NONE);
    }

    boolean hasWitness() {
        return trouble != null && trouble.hasWitness();
    }

    private static Route stepAside(Attempted attempt, LaneTrouble trouble) {
        Deadline backoff = trouble.aside().backoff().orLater(Backoffs.whileAside(attempt));
        LaneTrouble.Aside aside = new LaneTrouble.Aside(attempt.claimed().lastId(), backoff);
        return new Route(trouble.with(aside).with(LaneTrouble.Round.before(0)), Deadline.NONE);
    }

    /**
     * After an operation that had stepped aside has failed again. The next one that is aside goes at once only while
     * the destination is known to accept others.
     */
    private static Route afterTurnAside(Attempted attempt, Verdict verdict, LaneTrouble trouble) {
        long last = attempt.claimed().lastId();
        boolean goesOn = verdict == Verdict.AT_FAULT && attempt.backlog().firstFrom(last + 1) != 0;
        Deadline backoff = goesOn ? Deadline.NONE : Backoffs.whileAside(attempt);
        LaneTrouble.Aside aside = new LaneTrouble.Aside(trouble.aside().upTo(), backoff);
        return new Route(trouble.withLastInTurn(last).with(aside), Deadline.NONE);
    }

    private static Route tryWitnessOrBackOff(Attempted attempt, Verdict verdict, LaneTrouble trouble) {
        LaneTrouble.Round round = trouble.round();
        Duration backoff = Durations.longer(round.backoff(), Backoffs.afterRound(attempt, round.number() + 1));
        Witnesses witnesses = new Witnesses(attempt, verdict, trouble);
        Witnesses.Choice witness = witnesses.next();
        if (witness == null) {
            return new Route(
                    trouble.with(LaneTrouble.Round.before(round.number() + 1)), Deadline.after(attempt.now(), backoff));
        }
        if (witness.inTurn()) {
            trouble = trouble.withLastInTurn(witness.id());
        }
        LaneTrouble.Round goingOn =
                new LaneTrouble.Round(round.number(), round.tries() + 1, witness.id(), witnesses.staleAt(), backoff);
        return new Route(trouble.with(goingOn), Deadline.NONE);
    }
}
