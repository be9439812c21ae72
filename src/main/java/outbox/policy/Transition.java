package outbox.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Attempt;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.Setbacks;
import outbox.model.State;
import outbox.util.Durations;
import outbox.util.Labels;

/**
 * The way from an outcome to an operation's next state.
 *
 * @param hold the lane's wait, which nothing lifts
 * @param overwrote it may have replaced what is at its URL
 * @param keptUntil null unless it is delivered, and is to stay whole
 */
public record Transition(
        State state,
        DeliveryState delivery,
        Deadline hold,
        boolean overwrote,
        @Nullable Instant keptUntil) {
    public record Parking(Reason reason, String why) {}

    public static final Outcome ABANDONED = Outcome.broken("the runner stopped during the attempt");

    private static final String FORGOTTEN = "an attempt went unanswered, and the server no longer remembers its key";

    public static Transition after(Attempted attempt, Verdict verdict) {
        Setbacks before = attempt.setbacks();
        Setbacks setbacks = verdict.setback()
                ? new Setbacks(before.count() + 1, attempt.health().evidence().epoch(), verdict.doubt())
                : before;
        boolean spent = verdict.spendsAttempt(attempt.outcome(), attempt.policy());
        return after(
                attempt.claimed(), attempt.outcome(), verdict.type(), spent, setbacks, attempt.config(), attempt.now());
    }

    /**
     * For the claim of a runner that died. That always spends an attempt, since the operation may be what killed it.
     */
    public static Transition abandoned(Operation claimed, KindConfig config, Instant now) {
        return after(
                claimed, ABANDONED, Outcome.Type.RETRY, true, claimed.delivery().setbacks(), config, now);
    }

    /** Why {@code operation} must be parked instead of sent; null if it may go. */
    public static @Nullable Parking objection(Operation operation, RetryPolicy policy, Evidence evidence, Instant now) {
        DeliveryState delivery = operation.delivery();
        if (operation.expiry().hasPassed(policy.ttl(), operation.enqueuedAt(), now)) {
            Duration ttl = requireNonNull(operation.expiry().length(policy.ttl()));
            return new Parking(Reason.EXPIRED, "not delivered within its ttl of " + Durations.format(ttl));
        }
        if (isUncertain(delivery, policy, now)) {
            return new Parking(Reason.UNCERTAIN, FORGOTTEN);
        }
        String error = requireNonNullElse(delivery.lastError(), "out of attempts");
        if (evidence.convicts(delivery.setbacks())) {
            return new Parking(Reason.REJECTED, error);
        }
        return delivery.attempts() >= policy.maxAttempts() ? new Parking(Reason.EXHAUSTED, error) : null;
    }

    private static Transition after(
            Operation operation,
            Outcome outcome,
            Outcome.Type type,
            boolean spent,
            Setbacks setbacks,
            KindConfig config,
            Instant now) {
        RetryPolicy policy = config.retryPolicy();
        DeliveryState claimed = operation.delivery();
        boolean done = type == Outcome.Type.DONE;
        boolean unanswered = outcome.is(Outcome.Mark.UNANSWERED);
        Instant began = requireNonNullElse(claimed.lastAttemptAt(), now);
        String label =
                outcome.is(Outcome.Mark.REFUSED) && type == Outcome.Type.RETRY ? "doubted" : Labels.of(outcome.type());
        DeliveryState delivery = new DeliveryState(
                spent ? claimed.attempts() : claimed.attempts() - 1,
                null,
                began,
                outcome.status(),
                done ? null : outcome.detail(),
                done ? null : unanswered && !claimed.unanswered() ? began : claimed.unansweredAt(),
                claimed.riskAccepted() && !unanswered,
                false,
                new Attempt(began, label, outcome.detail()).appendTo(claimed.history()),
                setbacks);
        if (type == Outcome.Type.REJECTED) {
            delivery = delivery.parked(reasonOf(outcome), outcome.detail());
        } else if (isUncertain(delivery, policy, now)) {
            delivery = delivery.parked(Reason.UNCERTAIN, FORGOTTEN);
        } else if (!done && spent && delivery.attempts() >= policy.maxAttempts()) {
            delivery = delivery.parked(Reason.EXHAUSTED, outcome.detail());
        }

        return new Transition(
                done ? State.DELIVERED : delivery.state(),
                delivery,
                hold(outcome, policy, began, now),
                (done || unanswered) && config.overwrites(operation.content()),
                done && !config.keepDelivered().isZero() ? now.plus(config.keepDelivered()) : null);
    }

    /** A server that we stopped waiting for may still be working, and must not be overtaken. */
    static Deadline hold(Outcome outcome, RetryPolicy policy, Instant began, Instant now) {
        Duration rest = outcome.is(Outcome.Mark.TIMED_OUT) ? rest(policy, Duration.between(began, now)) : Duration.ZERO;
        return Deadline.after(now, rest).orLater(Deadline.after(now, outcome.retryAfter()));
    }

    /** What is left of the lease. An attempt that was ended early has more of it left. */
    private static Duration rest(RetryPolicy policy, Duration taken) {
        boolean clockJumped = taken.isNegative() || taken.compareTo(policy.lease()) > 0;
        return policy.lease().minus(clockJumped ? Duration.ZERO : Durations.shorter(taken, policy.timeout()));
    }

    private static boolean isUncertain(DeliveryState delivery, RetryPolicy policy, Instant now) {
        Duration lifetime = policy.keyLifetime();
        Instant since = delivery.unansweredAt();
        return lifetime != null
                && since != null
                && !delivery.riskAccepted()
                && (lifetime.isZero() || !now.isBefore(since.plus(lifetime)));
    }

    private static Reason reasonOf(Outcome rejection) {
        if (rejection.is(Outcome.Mark.INVALID)) {
            return Reason.INVALID;
        }
        return rejection.is(Outcome.Mark.UNSURE) ? Reason.UNCERTAIN : Reason.REJECTED;
    }
}
