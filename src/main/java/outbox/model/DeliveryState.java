package outbox.model;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to an operation so far.
 *
 * @param unansweredAt the first attempt under its key whose effect is unknown
 * @param riskAccepted a person retried it after it parked as uncertain; that covers one more unanswered attempt
 * @param superseded a later write to its URL may have been applied
 * @param history recent attempts, in the text that {@link Attempt} reads
 */
public record DeliveryState(
        int attempts,
        @Nullable Reason parkedReason,
        @Nullable Instant lastAttemptAt,
        @Nullable Integer lastStatus,
        @Nullable String lastError,
        @Nullable Instant unansweredAt,
        boolean riskAccepted,
        boolean superseded,
        String history,
        Setbacks setbacks) {
    public static final DeliveryState NONE =
            new DeliveryState(0, null, null, null, null, null, false, false, "", Setbacks.NONE);

    public boolean unanswered() {
        return unansweredAt != null;
    }

    /** Unless it is in flight or delivered. */
    public State state() {
        return parkedReason == null ? State.PENDING : State.PARKED;
    }

    public boolean hasBegun() {
        return attempts > 0 || parkedReason != null || lastError != null || unanswered();
    }

    /** An attempt counts from its claim, so that a crash cannot hide it. */
    public DeliveryState claimed(Instant now) {
        return new DeliveryState(
                attempts + 1, null, now, lastStatus, lastError, unansweredAt, riskAccepted, false, history, setbacks);
    }

    /** Parked by a check of our own, without an attempt. */
    public DeliveryState parked(Reason reason, String why) {
        return new DeliveryState(
                attempts,
                reason,
                lastAttemptAt,
                lastStatus,
                why,
                unansweredAt,
                riskAccepted,
                superseded,
                history,
                setbacks);
    }

    /** Parked because a later write to its URL got there first. */
    public DeliveryState overwritten(long byId) {
        String why = "#" + byId + ", a later write to its URL, went first. Before that: "
                + requireNonNullElse(lastError, "not tried");
        Reason reason = setbacks.refused() ? Reason.REJECTED : Reason.SUPERSEDED;
        return new DeliveryState(
                attempts, reason, lastAttemptAt, lastStatus, why, unansweredAt, riskAccepted, true, history, setbacks);
    }

    /** Back in line by a person's decision, with its attempts afresh. */
    public DeliveryState revived() {
        return new DeliveryState(
                0,
                null,
                lastAttemptAt,
                lastStatus,
                parkedReason == Reason.ORPHANED ? null : lastError,
                unansweredAt,
                parkedReason == Reason.UNCERTAIN,
                false,
                history,
                Setbacks.NONE);
    }

    /** Back in line after its delivery. It counts as unanswered, so that nothing but a person changes its key. */
    public DeliveryState replayed() {
        return new DeliveryState(
                0, null, lastAttemptAt, lastStatus, null, lastAttemptAt, true, false, history, Setbacks.NONE);
    }

    /** The mark of an unanswered attempt belongs to the key, and goes with it. */
    public DeliveryState underNewKey() {
        return new DeliveryState(
                0, parkedReason, lastAttemptAt, lastStatus, lastError, null, false, superseded, history, Setbacks.NONE);
    }
}
