package outbox.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to an operation so far.
 *
 * @param attempts those that count towards its limit
 * @param parkedReason null unless it is parked
 * @param superseded a later write to its URL may have been applied
 */
public record DeliveryState(
        int attempts,
        Failures failures,
        LastAttempt last,
        Risk risk,
        @Nullable Reason parkedReason,
        boolean superseded) {
    public static final DeliveryState NONE =
            new DeliveryState(0, Failures.NONE, LastAttempt.NONE, Risk.NONE, null, false);

    /**
     * The last attempt, and those before it.
     *
     * @param at null if there was none
     * @param status null if there was no reply
     * @param error why it failed, or why the operation is parked
     * @param history recent attempts, in the text that {@link Attempt} reads
     */
    public record LastAttempt(
            @Nullable Instant at,
            @Nullable Integer status,
            @Nullable String error,
            String history) {
        public static final LastAttempt NONE = new LastAttempt(null, null, null, "");

        public LastAttempt saying(@Nullable String other) {
            return new LastAttempt(at, status, other, history);
        }
    }

    /**
     * Whether it may have been applied already.
     *
     * @param unansweredAt the first attempt under its key whose effect is unknown; null for none
     * @param accepted a person retried it after it parked as uncertain; that covers one more unanswered attempt
     */
    public record Risk(@Nullable Instant unansweredAt, boolean accepted) {
        public static final Risk NONE = new Risk(null, false);

        /** After one more unanswered attempt. */
        public Risk raised(Instant began) {
            return new Risk(requireNonNullElse(unansweredAt, began), false);
        }
    }

    public @Nullable Instant lastAttemptAt() {
        return last.at;
    }

    public @Nullable Integer lastStatus() {
        return last.status;
    }

    public @Nullable String lastError() {
        return last.error;
    }

    public boolean unanswered() {
        return risk.unansweredAt != null;
    }

    /** Unless it is in flight or delivered. */
    public State state() {
        return parkedReason == null ? State.PENDING : State.PARKED;
    }

    public boolean hasBegun() {
        return attempts > 0 || last.at != null || parkedReason != null || last.error != null || unanswered();
    }

    /** An attempt counts from its claim, so that a crash cannot hide it. */
    public DeliveryState claimed(Instant now) {
        LastAttempt begun = new LastAttempt(now, last.status, last.error, last.history);
        return new DeliveryState(attempts + 1, failures, begun, risk, null, false);
    }

    public DeliveryState parked(Reason reason, String why) {
        return new DeliveryState(attempts, failures, last.saying(why), risk, reason, superseded);
    }

    /** Parked because a later write to its URL got there first. */
    public DeliveryState overwritten(long byId) {
        String why = "#" + byId + ", a later write to its URL, went first. Before that: "
                + requireNonNullElse(last.error, "not tried");
        return new DeliveryState(attempts, failures, last.saying(why), risk, Reason.SUPERSEDED, true);
    }

    /** Back in line by a person's decision, with its attempts afresh. */
    public DeliveryState revived() {
        LastAttempt kept = parkedReason == Reason.ORPHANED ? last.saying(null) : last;
        Risk known = new Risk(risk.unansweredAt, parkedReason == Reason.UNCERTAIN);
        return new DeliveryState(0, Failures.NONE, kept, known, null, false);
    }

    /** Back in line after its delivery. It counts as unanswered, so that nothing but a person changes its key. */
    public DeliveryState replayed() {
        return new DeliveryState(0, Failures.NONE, last.saying(null), new Risk(last.at, true), null, false);
    }

    public DeliveryState with(Risk other) {
        return new DeliveryState(attempts, failures, last, other, parkedReason, superseded);
    }

    /** The mark of an unanswered attempt belongs to the key, and goes with it. */
    public DeliveryState underNewKey() {
        return new DeliveryState(0, Failures.NONE, last, Risk.NONE, parkedReason, superseded);
    }
}
