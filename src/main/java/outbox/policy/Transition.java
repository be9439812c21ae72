package outbox.policy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Attempt;
import outbox.model.Cause;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Failures;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Reason;
import outbox.model.State;
import outbox.util.Durations;
import outbox.util.Labels;

/**
 * The way from an outcome to an operation's next state.
 *
 * @param hold the lane's wait, which nothing lifts
 * @param overwrote it may have replaced what is at its URL
 * @param keptUntil null unless it is delivered, and is to stay whole
 * @param keepsReply false if it failed as a witness, since an outage would fill the store with copies of one page
 */
public record Transition(
        State state,
        DeliveryState delivery,
        Deadline hold,
        boolean overwrote,
        @Nullable Instant keptUntil,
        boolean keepsReply) {

    public record Parking(Reason reason, String why) {}

    public static final Outcome ABANDONED =
            Outcome.broken("the runner stopped during the attempt").because(Cause.STOPPED);

    private static final String FORGOTTEN = "an attempt went unanswered, and the server no longer remembers its key";

    public static Transition after(Attempted attempt, Verdict verdict) {
        Outcome outcome = attempt.outcome();
        KindConfig config = attempt.config();
        Failures failures = attempt.failures();
        if (verdict.isFailure()) {
            failures = attempt.context().health().evidence().numbered(failures, verdict == Verdict.AT_FAULT);
        }
        boolean spent = spendsAttempt(attempt, verdict);
        DeliveryState delivery = recorded(attempt.claimed().delivery(), outcome, verdict, spent, failures);
        Deadline hold = hold(outcome, config.retryPolicy(), requireNonNull(delivery.lastAttemptAt()), attempt.now());
        boolean overwrites = config.overwrites(attempt.claimed().content());
        if (verdict == Verdict.ACCEPTED) {
            Instant keptUntil =
                    config.keepDelivered().isZero() ? null : attempt.now().plus(config.keepDelivered());
            return new Transition(State.DELIVERED, delivery, hold, overwrites, keptUntil, true);
        }
        delivery = verdict == Verdict.REJECTED
                ? delivery.parked(reasonOf(outcome), outcome.detail())
                : parkedIfOver(delivery, spent, config.retryPolicy(), attempt.now());
        boolean keepsReply = !attempt.isWitness() || delivery.state() == State.PARKED;
        return new Transition(
                delivery.state(), delivery, hold, overwrites && outcome.is(Outcome.Mark.UNANSWERED), null, keepsReply);
    }

    /**
     * For the claim of a runner that died. That always spends an attempt, since the operation may be what killed it.
     */
    public static Transition abandoned(Operation claimed, KindConfig config, Instant now) {
        DeliveryState before = claimed.delivery();
        DeliveryState delivery = recorded(before, ABANDONED, Verdict.AT_FAULT, true, before.failures());
        delivery = parkedIfOver(delivery, true, config.retryPolicy(), now);
        return new Transition(
                delivery.state(), delivery, Deadline.NONE, config.overwrites(claimed.content()), null, true);
    }

    /** For a caller that has decided the next state itself. */
    public static Transition to(DeliveryState delivery, Deadline hold) {
        return new Transition(delivery.state(), delivery, hold, false, null, true);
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

    /** A server that we stopped waiting for may still be working, and must not be overtaken. */
    static Deadline hold(Outcome outcome, RetryPolicy policy, Instant began, Instant now) {
        Duration rest = outcome.is(Outcome.Mark.TIMED_OUT) ? rest(policy, Duration.between(began, now)) : Duration.ZERO;
        return Deadline.after(now, rest).orLater(Deadline.after(now, outcome.retryAfter()));
    }

    private static boolean spendsAttempt(Attempted attempt, Verdict verdict) {
        RetryPolicy policy = attempt.policy();
        Outcome.Type type = attempt.outcome().type();
        return switch (verdict) {
            case ACCEPTED, REJECTED, AT_FAULT -> true;
            case OFFLINE -> policy.countOffline();
            case IN_DOUBT ->
                switch (type) {
                    case RETRY -> policy.countOffline() || policy.givenMaxAttempts() != null;
                    case UNAVAILABLE -> policy.countOffline();
                    case DONE, REJECTED -> false;
                };
        };
    }

    /** {@code claimed} already counts this attempt. */
    private static DeliveryState recorded(
            DeliveryState claimed, Outcome outcome, Verdict verdict, boolean spent, Failures failures) {
        Instant began = requireNonNull(claimed.lastAttemptAt());
        boolean doubted = verdict == Verdict.IN_DOUBT && outcome.is(Outcome.Mark.REFUSED);
        Attempt line = new Attempt(began, doubted ? "doubted" : Labels.of(outcome.type()), outcome.detail());
        String error = outcome.detail();
        DeliveryState.Risk risk = claimed.risk();
        if (verdict == Verdict.ACCEPTED) {
            error = null;
            risk = DeliveryState.Risk.NONE;
        } else if (outcome.is(Outcome.Mark.UNANSWERED)) {
            risk = risk.raised(began);
        }
        DeliveryState.LastAttempt last = new DeliveryState.LastAttempt(
                began, outcome.status(), error, line.appendTo(claimed.last().history()));
        return new DeliveryState(
                spent ? claimed.attempts() : claimed.attempts() - 1, failures, last, risk, null, false);
    }

    private static DeliveryState parkedIfOver(DeliveryState delivery, boolean spent, RetryPolicy policy, Instant now) {
        if (isUncertain(delivery, policy, now)) {
            return delivery.parked(Reason.UNCERTAIN, FORGOTTEN);
        }
        if (spent && delivery.attempts() >= policy.maxAttempts()) {
            return delivery.parked(Reason.EXHAUSTED, requireNonNull(delivery.lastError()));
        }
        return delivery;
    }

    private static Reason reasonOf(Outcome rejection) {
        if (rejection.is(Outcome.Mark.INVALID)) {
            return Reason.INVALID;
        }
        return rejection.is(Outcome.Mark.UNSURE) ? Reason.UNCERTAIN : Reason.REJECTED;
    }

    /** What is left of the lease. An attempt that was ended early has more of it left. */
    private static Duration rest(RetryPolicy policy, Duration taken) {
        boolean clockJumped = taken.isNegative() || taken.compareTo(policy.lease()) > 0;
        return policy.lease().minus(clockJumped ? Duration.ZERO : Durations.shorter(taken, policy.timeout()));
    }

    private static boolean isUncertain(DeliveryState delivery, RetryPolicy policy, Instant now) {
        Duration lifetime = policy.keyLifetime();
        Instant since = delivery.risk().unansweredAt();
        if (lifetime == null || since == null || delivery.risk().accepted()) {
            return false;
        }
        return lifetime.isZero() || !now.isBefore(since.plus(lifetime));
    }
}
