package outbox.runner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.Objects;
import outbox.body.Text;
import outbox.config.KindConfig;
import outbox.config.SecretSource;
import outbox.config.StoreConfig;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Detour;
import outbox.model.Event;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.policy.Attempted;
import outbox.policy.DestinationHealth;
import outbox.policy.Pieces;
import outbox.policy.Route;
import outbox.policy.Transition;
import outbox.policy.Verdict;
import outbox.request.Url;
import outbox.store.tables.Transaction;

/** Records an outcome: for the operation, its lane and its destination. */
final class Settlement {
    private record Backlog(Transaction transaction, Operation claimed, KindConfig config) implements Attempted.Backlog {
        @Override
        public long waiting() {
            return transaction.kinds().counts(claimed.lane().kind()).waiting();
        }

        @Override
        public boolean addressWorked() {
            return transaction.receipts().addressWorked(claimed)
                    || transaction.checkpoints().of(claimed.id()).isCreated();
        }

        @Override
        public long firstFrom(long id) {
            return transaction.lanes().firstFrom(claimed.lane(), id);
        }

        @Override
        public boolean overwritesOlder(long id) {
            Operation later = transaction.operations().require(id, State.PENDING);
            return config.overwrites(later.content())
                    && !transaction.operations().waitingBefore(later).isEmpty();
        }
    }

    private Settlement() {}

    /** {@code busy} says whether another request to its destination is in flight. */
    static void settle(StepContext step, Claim claim, Outcome given, boolean busy) {
        Transaction transaction = step.transaction();
        Operation claimed = claim.operation();
        String kind = claimed.lane().kind();
        transaction.kinds().addSentBytes(kind, given.wireBytes());
        new Allowance(transaction, step.config(), kind, step.now()).charge(given.wireBytes() - claim.reserved());
        if (!transaction.writer().holds(claimed)) {
            return;
        }
        Outcome outcome = withAdvice(given, claim, step.config());
        if (outcome.isOwnError()
                && maySplit(claim)
                && claim.config().retryPolicy().keyLifetime() == null) {
            // A 500 is trusted to mean a rollback, so it does not keep the batch from being halved.
            outcome = outcome.without(Outcome.Mark.UNANSWERED);
        }
        Detour detour =
                requireNonNullElse(transaction.lanes().of(claimed.lane()).detour(), Detour.NONE);
        DestinationHealth health = transaction.destinations().health(claimed.destination());
        Attempted attempt = new Attempted(
                claimed,
                outcome,
                claim.config(),
                detour,
                claim.health(),
                health,
                busy,
                new Backlog(transaction, claimed, claim.config()),
                step.now(),
                step.random().nextDouble());
        String damage = GrownBody.objection(claimed);
        if (damage == null
                && outcome.type() != Outcome.Type.DONE
                && claim.request().content().body() instanceof GuardedBody body
                && body.isDamaged()) {
            damage = Operation.DAMAGED_BODY;
        }
        if (damage != null) {
            Transition parked = new Transition(
                    State.PARKED, claimed.delivery().parked(Reason.INVALID, damage), Deadline.NONE, false, null);
            transaction.writer().settle(claimed, parked, new Route(detour, Deadline.NONE), outcome, step.now());
            return;
        }
        Verdict verdict = Verdict.of(attempt);
        if (outcome.checkpoint() != null) {
            transaction.checkpoints().set(claimed, outcome.checkpoint());
            Pieces pieces = new Pieces(attempt, claim.request().checkpoint());
            if (pieces.goesOn()) {
                if (pieces.advanced() && outcome.type() == Outcome.Type.DONE) {
                    record(transaction, attempt, verdict, DestinationHealth.after(attempt, verdict, false));
                }
                transaction.writer().settle(claimed, pieces.transition(), pieces.route(), outcome, step.now());
                return;
            }
        }
        Transition transition = Transition.after(attempt, verdict);
        Route route = Route.after(attempt, verdict, transition);
        record(transaction, attempt, verdict, DestinationHealth.after(attempt, verdict, route.roundGoesOn()));
        if (splits(claim, outcome, verdict)) {
            int size = claim.memberIds().size();
            int half = (size + 1) / 2;
            transaction
                    .writer()
                    .split(
                            claimed,
                            transition.delivery().revived(),
                            part(step, claim, 0, half),
                            part(step, claim, half, size));
        } else {
            transaction.writer().settle(claimed, transition, route, outcome, step.now());
        }
    }

    private static void record(Transaction transaction, Attempted attempt, Verdict verdict, DestinationHealth after) {
        Destination destination = attempt.claimed().destination();
        DestinationHealth before = attempt.health();
        transaction.destinations().set(destination, after);
        boolean wasDown = before.failures() > 0
                && after.failures() == 0
                && before.streak().count() > 0;
        if (verdict.type() == Outcome.Type.DONE && (wasDown || before.streak().refusals() > 0)) {
            transaction.waits().liftAfterOutage(destination, wasDown);
        }
        if (after.failures() > 0) {
            transaction
                    .events()
                    .add(new Event.Unreachable(destination, after.streak().why()));
        } else if (after.streak().since() == null) {
            transaction.events().add(new Event.Reachable(destination));
        }
        if (after.streak().announced() && !before.streak().announced()) {
            transaction
                    .events()
                    .add(new Event.Outage(destination, after.streak().why()));
        }
    }

    /** A whole URL has the kind of its host, so it goes without the credentials of a kind that is configured for it. */
    private static Outcome withAdvice(Outcome outcome, Claim claim, StoreConfig config) {
        if (!Objects.equals(outcome.status(), 401) || claim.config().endpoint().url() != null) {
            return outcome;
        }
        return config.kinds().entrySet().stream()
                .filter(kind -> kind.getValue().endpoint().url() instanceof SecretSource.Literal url
                        && Url.originOf(url.value()).equals(claim.operation().origin()))
                .map(Map.Entry::getKey)
                .sorted()
                .findFirst()
                .map(kind -> outcome.saying(Text.shorten(outcome.detail(), Outcome.DETAIL_CHARS / 2) + "; only --kind "
                        + kind + " gets the credentials of that kind"))
                .orElse(outcome);
    }

    /** Whether some member is at fault, so that the others may go without it. */
    private static boolean splits(Claim claim, Outcome outcome, Verdict verdict) {
        boolean rejected = verdict.type() == Outcome.Type.REJECTED && outcome.is(Outcome.Mark.BAD_BODY);
        boolean failsAlone = verdict.own() && outcome.isOwnError() && !outcome.is(Outcome.Mark.UNANSWERED);
        return maySplit(claim) && (rejected || (failsAlone && outcome.type() == Outcome.Type.RETRY));
    }

    /** Halves go under new keys, so a batch that may have been applied is never split. */
    private static boolean maySplit(Claim claim) {
        KindConfig.Batching batching = claim.config().batching();
        return claim.operation().unitSize() > 1
                && !claim.operation().delivery().unanswered()
                && (batching == null || batching.split());
    }

    private static Batch part(StepContext step, Claim claim, int from, int to) {
        BatchFormat format = requireNonNull(claim.operation().batch()).format();
        return new Batch(
                claim.memberIds().get(from),
                claim.memberIds().get(to - 1),
                Keys.random(step.random()),
                to - from,
                format);
    }
}
