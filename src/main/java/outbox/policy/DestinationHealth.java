package outbox.policy;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.RetryPolicy;
import outbox.model.Deadline;
import outbox.model.Lane;
import outbox.model.Outcome;

/**
 * What stands between us and a destination. One that has none has no record.
 *
 * @param failures backoffs in a row; above zero, one probe goes at a time
 * @param floor the server's Retry-After, which nothing lifts
 * @param refusingSince since when it has answered nothing but "unavailable"
 * @param retries {@code retry} outcomes in a row
 * @param retriesGroup the one group that they all came from, or null once they came from several
 */
public record DestinationHealth(
        int failures,
        Deadline backoff,
        Deadline floor,
        String why,
        boolean portal,
        @Nullable Instant refusingSince,
        int retries,
        @Nullable String retriesGroup) {
    public static final DestinationHealth NONE =
            new DestinationHealth(0, Deadline.NONE, Deadline.NONE, "", false, null, 0, null);

    private static final int RETRIES_TO_BACK_OFF = 5;
    private static final Duration FREE_REFUSALS = Duration.ofHours(24);

    public boolean isNone() {
        return failures == 0 && retries == 0;
    }

    public Instant dueAt() {
        return backoff.orLater(floor).until();
    }

    /** Only silence is free for ever. */
    public boolean charges(Outcome outcome, Instant now) {
        return !outcome.is(Outcome.Mark.SILENT)
                && refusingSince != null
                && !now.isBefore(refusingSince.plus(FREE_REFUSALS));
    }

    /**
     * The trouble after an outcome.
     *
     * @param failuresAtClaim as it stood when the request left. If more have come since, a request beside this one
     *     already backed the destination off: this one neither doubles that nor lifts it.
     */
    public DestinationHealth after(
            Outcome outcome, Lane lane, int failuresAtClaim, RetryPolicy policy, Instant now, double draw) {
        boolean overtaken = failures > failuresAtClaim;
        int next = overtaken ? failures : failures + 1;
        Deadline nextBackoff = overtaken ? backoff : Deadline.after(now, policy.backoffAfter(next, draw));
        return switch (outcome.type()) {
            case DONE, REJECTED ->
                overtaken ? new DestinationHealth(failures, backoff, floor, why, portal, null, 0, null) : NONE;
            case UNAVAILABLE ->
                new DestinationHealth(
                        next,
                        nextBackoff,
                        floor.orLater(Deadline.after(now, outcome.retryAfter())),
                        outcome.detail(),
                        outcome.is(Outcome.Mark.PORTAL) || (portal && outcome.is(Outcome.Mark.SILENT)),
                        outcome.is(Outcome.Mark.SILENT) || (refusingSince != null && !refusingSince.isAfter(now))
                                ? refusingSince
                                : now,
                        0,
                        null);
            case RETRY -> {
                String group = retries == 0 || lane.group().equals(retriesGroup) ? lane.group() : null;
                if (retries + 1 >= RETRIES_TO_BACK_OFF && group == null) {
                    yield new DestinationHealth(
                            next, nextBackoff, floor, outcome.detail(), false, null, retries + 1, null);
                }
                yield overtaken
                        ? new DestinationHealth(failures, backoff, floor, why, portal, null, retries + 1, group)
                        : new DestinationHealth(0, Deadline.NONE, Deadline.NONE, "", false, null, retries + 1, group);
            }
        };
    }
}
