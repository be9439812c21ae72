package outbox.policy;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Deadline;
import outbox.model.LaneState;

/**
 * Whether a lane's next operation may go: now, after a wait, or only once something changes.
 *
 * @param cause null if it may go
 * @param until null if it may go, or if no amount of waiting will do
 */
public record Eligibility(@Nullable Cause cause, @Nullable Instant until) {
    public enum Cause {
        /** An operator has paused its kind. */
        PAUSED,
        /** Its operation has only a path, and its kind has no address. */
        NO_URL,
        /** An attempt is in flight, or was when its runner died. */
        LEASE,
        /** Its order is strict, and an older operation is parked. */
        STRICT,
        /** Its head follows an operation that is not delivered yet. */
        AFTER,
        /** Its destination backs off as a whole. */
        UNAVAILABLE,
        /** The lane itself waits after a failure. */
        BACKOFF,
        /** Its destination takes one request at a time, and has one in flight. */
        PROBE,
        /** Its kind's {@code rate} allows no request yet. */
        RATE,
        /** Room is short, and its kind's {@code on_reply} has yet to take earlier replies. */
        ON_REPLY,
        /** A budget has too little left. */
        BUDGET,
        /** Its kind's {@code when} has said no. */
        WHEN
    }

    /**
     * How things stand around a lane.
     *
     * @param busy a request to its destination is in flight
     * @param rate no request of its kind may start before this ends
     * @param hold null unless a feature holds the lane
     */
    public record Conditions(
            KindConfig config,
            boolean paused,
            DestinationHealth health,
            boolean busy,
            Deadline rate,
            @Nullable Hold hold) {}

    /**
     * A feature's reason to hold a lane.
     *
     * @param until null if no amount of waiting will do
     * @param operationId the operation that an operator should look at
     */
    public record Hold(Cause cause, String detail, @Nullable Instant until, long operationId) {}

    private static final Eligibility GO = new Eligibility(null, null);

    /** A backoff that ends after {@code horizon} counts as not over, so that one pass tries each operation once. */
    public static Eligibility of(LaneState lane, Conditions conditions, Instant horizon, Instant now) {
        KindConfig config = conditions.config;
        DestinationHealth health = conditions.health;
        if (conditions.paused) {
            return new Eligibility(Cause.PAUSED, null);
        }
        if (lane.front().awaiting()) {
            return new Eligibility(Cause.AFTER, null);
        }
        if (lane.front().origin().isEmpty() && !config.endpoint().hasAddress()) {
            return new Eligibility(Cause.NO_URL, null);
        }
        if (lane.lease() != null) {
            return new Eligibility(Cause.LEASE, lane.lease().deadline().until());
        }
        if (config.waitsBehindParked() && lane.front().behind()) {
            return new Eligibility(Cause.STRICT, null);
        }
        if (conditions.hold != null) {
            return new Eligibility(conditions.hold.cause, conditions.hold.until);
        }
        if (health.dueAt().isAfter(horizon)) {
            return new Eligibility(Cause.UNAVAILABLE, health.dueAt());
        }
        if (lane.dueAt().isAfter(horizon)) {
            return new Eligibility(Cause.BACKOFF, lane.dueAt());
        }
        if (health.takesOneAtATime() && conditions.busy) {
            return new Eligibility(Cause.PROBE, null);
        }
        if (!config.gap().isZero() && conditions.rate.until().isAfter(now)) {
            return new Eligibility(Cause.RATE, conditions.rate.until());
        }
        return GO;
    }

    /** Whether a budget or waiting calls hold the lane. That may last long, and the end of any attempt may lift it. */
    public boolean isHeld() {
        return cause == Cause.BUDGET || cause == Cause.ON_REPLY;
    }

    public boolean mayGo() {
        return cause == null;
    }
}
