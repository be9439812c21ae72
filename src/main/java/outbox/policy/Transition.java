package outbox.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.RetryPolicy;
import outbox.model.Attempt;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.util.Durations;
import outbox.util.Labels;

/**
 * The way from an outcome to an operation's next state.
 *
 * @param backoff the operation's own wait, which {@code run --now} lifts
 * @param hold the lane's wait, which nothing lifts
 */
public record Transition(State state, DeliveryState delivery, Deadline backoff, Deadline hold) {
    public record Parking(Reason reason, String why) {}

    public static final Outcome ABANDONED = Outcome.broken("the runner stopped during the attempt");

    private static final String FORGOTTEN = "an attempt went unanswered, and the server no longer remembers its key";

    /**
     * For an attempt that ended.
     *
     * @param claimed the progress as the claim stored it, this attempt included
     * @param charged whether an {@code unavailable} outcome spends an attempt at this destination by now
     */
    public static Transition after(
            DeliveryState claimed, Outcome outcome, RetryPolicy policy, boolean charged, Instant now, double draw) {
        Outcome.Type type = outcome.type();
        boolean free = type == Outcome.Type.UNAVAILABLE && !charged && !policy.countOffline();
        int attempts = free ? claimed.attempts() - 1 : claimed.attempts();
        boolean unanswered = outcome.is(Outcome.Mark.UNANSWERED);
        Instant began = requireNonNullElse(claimed.lastAttemptAt(), now);
        DeliveryState delivery = new DeliveryState(
                attempts,
                null,
                began,
                outcome.status(),
                type == Outcome.Type.DONE ? null : outcome.detail(),
                type == Outcome.Type.DONE ? null : unanswered && !claimed.unanswered() ? began : claimed.unansweredAt(),
                claimed.riskAccepted() && !unanswered,
                false,
                new Attempt(began, Labels.of(type), outcome.detail()).appendTo(claimed.history()));
        if (type == Outcome.Type.DONE) {
            return new Transition(State.DELIVERED, delivery, Deadline.NONE, Deadline.NONE);
        }

        // A server that we stopped waiting for may still be working, and must not be overtaken.
        Duration rest = outcome.is(Outcome.Mark.TIMED_OUT) ? rest(policy, Duration.between(began, now)) : Duration.ZERO;
        Deadline hold = Deadline.after(now, rest)
                .orLater(Deadline.after(now, type == Outcome.Type.RETRY ? outcome.retryAfter() : Duration.ZERO));
        if (type == Outcome.Type.REJECTED) {
            return park(delivery.parked(Reason.REJECTED, outcome.detail()), hold);
        }
        if (isUncertain(delivery, policy, now)) {
            return park(delivery.parked(Reason.UNCERTAIN, FORGOTTEN), hold);
        }
        if (!free && attempts >= policy.maxAttempts()) {
            return park(delivery.parked(Reason.EXHAUSTED, outcome.detail()), hold);
        }
        Deadline backoff =
                type == Outcome.Type.RETRY ? Deadline.after(now, policy.backoffAfter(attempts, draw)) : Deadline.NONE;
        return new Transition(State.PENDING, delivery, backoff, hold);
    }

    /** For the claim of a runner that died. Its lease was the wait, so there is no other. */
    public static Transition abandoned(DeliveryState claimed, RetryPolicy policy, Instant now) {
        Transition step = after(claimed, ABANDONED, policy, false, now, 0);
        return new Transition(step.state, step.delivery, Deadline.NONE, Deadline.NONE);
    }

    /** Why {@code operation} must be parked instead of sent; null if it may go. */
    public static @Nullable Parking objection(Operation operation, RetryPolicy policy, Instant now) {
        DeliveryState delivery = operation.delivery();
        if (operation.expiry().hasPassed(policy.ttl(), operation.enqueuedAt(), now)) {
            Duration ttl = requireNonNull(operation.expiry().length(policy.ttl()));
            return new Parking(Reason.EXPIRED, "not delivered within its ttl of " + Durations.format(ttl));
        }
        if (isUncertain(delivery, policy, now)) {
            return new Parking(Reason.UNCERTAIN, FORGOTTEN);
        }
        if (delivery.attempts() >= policy.maxAttempts()) {
            return new Parking(Reason.EXHAUSTED, requireNonNullElse(delivery.lastError(), "out of attempts"));
        }
        return null;
    }

    /** What is left of the lease. An attempt that was ended early has more of it left. */
    private static Duration rest(RetryPolicy policy, Duration taken) {
        return policy.lease().minus(taken.isNegative() ? Duration.ZERO : Durations.shorter(taken, policy.timeout()));
    }

    private static boolean isUncertain(DeliveryState delivery, RetryPolicy policy, Instant now) {
        Duration lifetime = policy.keyLifetime();
        Instant since = delivery.unansweredAt();
        return lifetime != null
                && since != null
                && !delivery.riskAccepted()
                && (lifetime.isZero() || !now.isBefore(since.plus(lifetime)));
    }

    private static Transition park(DeliveryState delivery, Deadline hold) {
        return new Transition(State.PARKED, delivery, Deadline.NONE, hold);
    }
}
