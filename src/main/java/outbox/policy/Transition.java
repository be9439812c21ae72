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
 * The step from an outcome to an operation's next state.
 *
 * @param backoff the operation's own wait, which {@code run --now} lifts
 * @param hold the lane's wait, which nothing lifts
 */
public record Transition(State state, DeliveryState delivery, Deadline backoff, Deadline hold) {
    /**
     * The step for an attempt that ended.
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
                unanswered && !claimed.unanswered() ? began : claimed.unansweredAt(),
                claimed.riskAccepted() && !unanswered,
                false,
                new Attempt(began, Labels.of(type), outcome.detail()).appendTo(claimed.history()));
        if (type == Outcome.Type.DONE) {
            return new Transition(State.DELIVERED, delivery, Deadline.NONE, Deadline.NONE);
        }

        // A server that we stopped waiting for may still be working, and must not be overtaken.
        Duration rest = outcome.is(Outcome.Mark.TIMED_OUT) ? policy.lease().minus(policy.timeout()) : Duration.ZERO;
        Deadline hold = Deadline.after(now, rest)
                .orLater(Deadline.after(now, type == Outcome.Type.RETRY ? outcome.retryAfter() : Duration.ZERO));
        if (type == Outcome.Type.REJECTED) {
            return park(delivery.parked(Reason.REJECTED, outcome.detail()), hold);
        }
        if (isUncertain(delivery, policy, now)) {
            return park(uncertain(delivery), hold);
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
        Transition step =
                after(claimed, Outcome.broken("the runner stopped during the attempt"), policy, false, now, 0);
        return new Transition(step.state, step.delivery, Deadline.NONE, Deadline.NONE);
    }

    /** The progress to park {@code operation} with instead of sending it, or null if it may go. */
    public static @Nullable DeliveryState objection(Operation operation, RetryPolicy policy, Instant now) {
        DeliveryState delivery = operation.delivery();
        if (operation.expiry().hasPassed(policy.ttl(), operation.enqueuedAt(), now)) {
            Duration ttl = requireNonNull(operation.expiry().length(policy.ttl()));
            return delivery.parked(Reason.EXPIRED, "not delivered within its ttl of " + Durations.format(ttl));
        }
        if (isUncertain(delivery, policy, now)) {
            return uncertain(delivery);
        }
        if (delivery.attempts() >= policy.maxAttempts()) {
            return delivery.parked(Reason.EXHAUSTED, requireNonNullElse(delivery.lastError(), "out of attempts"));
        }
        return null;
    }

    private static boolean isUncertain(DeliveryState delivery, RetryPolicy policy, Instant now) {
        Duration lifetime = policy.keyLifetime();
        Instant since = delivery.unansweredAt();
        return lifetime != null
                && since != null
                && !delivery.riskAccepted()
                && (lifetime.isZero() || !now.isBefore(since.plus(lifetime)));
    }

    private static DeliveryState uncertain(DeliveryState delivery) {
        return delivery.parked(
                Reason.UNCERTAIN, "an attempt went unanswered, and the server no longer remembers its key");
    }

    private static Transition park(DeliveryState delivery, Deadline hold) {
        return new Transition(State.PARKED, delivery, Deadline.NONE, hold);
    }
}
