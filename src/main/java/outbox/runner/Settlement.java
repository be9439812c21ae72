package outbox.runner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import outbox.body.Text;
import outbox.config.StoreConfig;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Cause;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.Trouble;
import outbox.policy.Attempted;
import outbox.policy.DestinationHealth;
import outbox.policy.Halving;
import outbox.policy.Pieces;
import outbox.policy.Route;
import outbox.policy.Transition;
import outbox.policy.Verdict;
import outbox.store.tables.Transaction;

/** Records an outcome: for the operation, its lane and its destination. */
final class Settlement {
    private final StepContext step;
    private final Transaction transaction;
    private final Claim claim;
    private final Operation claimed;

    Settlement(StepContext step, Claim claim) {
        this.step = step;
        this.claim = claim;
        transaction = step.transaction();
        claimed = claim.operation();
    }

    /** {@code busy} says whether another request to its destination is in flight. */
    void settle(Outcome given, boolean busy) {
        String kind = claimed.lane().kind();
        transaction.kinds().addSentBytes(kind, given.sentBytes());
        transaction.events().add(new Event.Answered(claimed, given.sentBytes()));
        if (!transaction.writer().holds(claimed)) {
            return;
        }
        Outcome outcome = Halving.trustingRollback(withAdvice(given, claim, step.config()), claimed, claim.config());
        Attempted attempt = attempt(outcome, busy);
        String damage = damage(outcome);
        if (damage != null) {
            Transition parked = Transition.to(claimed.delivery().parked(Reason.INVALID, damage), Deadline.NONE);
            write(parked, Route.interrupted(attempt.context().trouble()), outcome);
        } else if (outcome.checkpoint() == null || !goesOnWithNextPiece(attempt)) {
            judge(attempt);
        }
    }

    private Attempted attempt(Outcome outcome, boolean busy) {
        Attempted.Context context = new Attempted.Context(
                transaction.lanes().of(claimed.lane()).trouble(),
                claim.health(),
                transaction.destinations().health(claimed.destination()),
                busy,
                new StoredBacklog(transaction, claimed, claim.config()));
        return new Attempted(
                claimed,
                outcome,
                claim.config(),
                context,
                step.now(),
                step.random().nextDouble());
    }

    /** What turned out to be wrong with the stored body while it was sent; null for nothing. */
    private @Nullable String damage(Outcome outcome) {
        String grown = GrownBody.objection(claimed);
        if (grown != null || outcome.type() == Outcome.Type.DONE) {
            return grown;
        }
        boolean damaged = claim.request().content().body() instanceof GuardedBody body && body.isDamaged();
        return damaged ? requireNonNullElse(claimed.damage(), Operation.DAMAGED_BODY) : null;
    }

    /** Stores how far an upload has got. If it goes straight on, that is all that there is to settle. */
    private boolean goesOnWithNextPiece(Attempted attempt) {
        Pieces pieces = new Pieces(attempt, claim.request().checkpoint());
        transaction.checkpoints().set(claimed, pieces.reached());

        if (!pieces.goesOn()) {
            return false;
        }
        if (pieces.advanced() && attempt.outcome().type() == Outcome.Type.DONE) {
            recordHealth(attempt, Verdict.ACCEPTED, pieces.route());
        }
        write(pieces.transition(), pieces.route(), attempt.outcome());
        return true;
    }

    private void judge(Attempted attempt) {
        Verdict verdict = Verdict.of(attempt);
        Transition transition = Transition.after(attempt, verdict);
        Route route = Route.after(attempt, verdict, transition);
        recordHealth(attempt, verdict, route);
        if (Halving.isDue(attempt, verdict)) {
            int size = claim.memberIds().size();
            int half = (size + 1) / 2;
            transaction.writer().split(claimed, transition.delivery().revived(), part(0, half), part(half, size));
        } else {
            write(transition, route, attempt.outcome());
        }
    }

    private void write(Transition transition, Route route, Outcome outcome) {
        transaction.writer().settle(claimed, transition, route, outcome, step.now());
    }

    private void recordHealth(Attempted attempt, Verdict verdict, Route route) {
        Destination destination = claimed.destination();
        DestinationHealth before = attempt.context().health();
        DestinationHealth after = DestinationHealth.after(attempt, verdict, route);
        transaction.destinations().set(destination, after);
        if (verdict == Verdict.ACCEPTED && before.wasDown()) {
            transaction.waits().liftAfterOutage(destination);
        }
        if (after.isBackingOff()) {
            transaction
                    .events()
                    .add(new Event.Unreachable(destination, after.streak().why()));
        } else if (after.streak().since() == null) {
            transaction.events().add(new Event.Reachable(destination));
        }
        noteTrouble(attempt.outcome(), verdict, before, after);
        if (after.streak().announced() && !before.streak().announced()) {
            transaction
                    .events()
                    .add(new Event.Outage(destination, after.streak().why()));
        }
    }

    private void noteTrouble(Outcome outcome, Verdict verdict, DestinationHealth before, DestinationHealth after) {
        Destination destination = claimed.destination();
        if (verdict == Verdict.OFFLINE) {
            Trouble trouble = neverLeft(outcome) ? Trouble.FAULT : Trouble.OFFLINE;
            transaction.events().add(new Event.Troubled(destination, trouble, outcome.detail()));
        } else if (verdict == Verdict.IN_DOUBT && after.streak().announced()) {
            transaction.events().add(new Event.Troubled(destination, Trouble.OUTAGE, outcome.detail()));
        } else if (isInTrouble(before) && !isInTrouble(after)) {
            transaction.events().add(new Event.Recovered(destination));
        }
    }

    private static boolean isInTrouble(DestinationHealth health) {
        return health.isBackingOff()
                || health.streak().since() != null
                || health.streak().announced();
    }

    /** A failure of the network has a cause of its own, or has moved some bytes. A command has an exit code. */
    private static boolean neverLeft(Outcome outcome) {
        return outcome.cause() == Cause.OTHER && outcome.sentBytes() == 0 && !outcome.is(Outcome.Mark.UNANSWERED);
    }

    /** A whole URL has the kind of its host, so it goes without the credentials of a kind that is configured for it. */
    private static Outcome withAdvice(Outcome outcome, Claim claim, StoreConfig config) {
        if (!Objects.equals(outcome.status(), 401) || claim.config().endpoint().url() != null) {
            return outcome;
        }
        return config.kinds().entrySet().stream()
                .filter(kind -> kind.getValue()
                        .endpoint()
                        .plainOrigins()
                        .contains(claim.operation().origin()))
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst()
                .map(kind -> outcome.saying(Text.shorten(outcome.detail(), Outcome.DETAIL_CHARS / 2) + "; only --kind "
                        + kind + " gets the credentials of that kind"))
                .orElse(outcome);
    }

    private Batch part(int from, int to) {
        BatchFormat format = requireNonNull(claim.operation().batch()).format();
        return new Batch(
                claim.memberIds().get(from),
                claim.memberIds().get(to - 1),
                Keys.random(step.random()),
                to - from,
                format);
    }
}
