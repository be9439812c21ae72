package outbox.policy;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Failures;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.Outcome;

/**
 * An attempt that has ended, with all that the rules need to judge it.
 *
 * @param claimed the operation in flight; of a batch, its first member
 * @param draw uniform from 0 to 1
 */
public record Attempted(
        Operation claimed, Outcome outcome, KindConfig config, Context context, Instant now, double draw) {
    /** For so long a failing operation holds its lane, so that a short fault reorders nothing. */
    private static final Duration PATIENCE = Duration.ofMinutes(30);

    /**
     * How things stand around the attempt.
     *
     * @param trouble its lane's; null if nothing of the lane was failing
     * @param atClaim its destination's health when it left; {@code health} is that of now
     * @param busy another request to the destination is in flight
     */
    public record Context(
            @Nullable LaneTrouble trouble,
            DestinationHealth atClaim,
            DestinationHealth health,
            boolean busy,
            Backlog backlog) {}

    /** What the rules may ask of the store. Each question costs a query, so they ask only after a failure. */
    public interface Backlog {
        /** How many operations of its kind wait, the attempted one included. */
        long waiting();

        /** Whether its address was delivered to before. */
        boolean addressWorked();

        /** The first operation or batch of its lane that could be tried, from {@code id} on; zero for none. */
        long firstFrom(long id);

        /** Whether that operation is a write to the URL of an older one that still waits. */
        boolean overwritesOlder(long id);

        /** Whether another lane of its destination could go, and has not had to wait. */
        boolean hasUntriedLane();
    }

    Failures failures() {
        return claimed.delivery().failures();
    }

    RetryPolicy policy() {
        return config.retryPolicy();
    }

    Backlog backlog() {
        return context.backlog;
    }

    /** The lane's trouble, which begins now if the lane had none. */
    LaneTrouble trouble() {
        return context.trouble != null ? context.trouble : LaneTrouble.beginning(now);
    }

    /** Whether it was tried out of turn, to see if the destination accepts anything. */
    public boolean isWitness() {
        return context.trouble != null && context.trouble.hasWitness();
    }

    boolean isPatienceOver() {
        return isPatienceOver(trouble(), now);
    }

    static boolean isPatienceOver(LaneTrouble trouble, Instant now) {
        return !now.isBefore(trouble.since().plus(PATIENCE));
    }

    /** Whether each further operation that is tried now may end up as uncertain. */
    boolean endangersOthers() {
        return outcome.is(Outcome.Mark.UNANSWERED) && policy().keyLifetime() != null;
    }
}
