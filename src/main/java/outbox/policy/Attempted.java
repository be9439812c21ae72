package outbox.policy;

import java.time.Instant;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.Detour;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Setbacks;

/**
 * An attempt that has ended, with all that the rules need to judge it.
 *
 * @param claimed in flight; of a batch, the first
 * @param detour its lane's
 * @param atClaim its destination's health when it left; {@code health} is that of now
 * @param busy another request to the destination is in flight
 * @param draw uniform from 0 to 1
 */
public record Attempted(
        Operation claimed,
        Outcome outcome,
        KindConfig config,
        Detour detour,
        DestinationHealth atClaim,
        DestinationHealth health,
        boolean busy,
        Backlog backlog,
        Instant now,
        double draw) {
    /** What the rules may ask of the store. Each question costs a query, so they ask only after a failure. */
    public interface Backlog {
        /** In the operation's kind, itself included. */
        long waiting();

        /** Whether its method, URL and headers were delivered before. */
        boolean addressWorked();

        /** The first operation or batch of its lane that waits, from {@code id} on; zero for none. */
        long firstFrom(long id);

        /** Whether that operation is a write to the URL of an older one that still waits. */
        boolean overwritesOlder(long id);
    }

    Setbacks setbacks() {
        return claimed.delivery().setbacks();
    }

    RetryPolicy policy() {
        return config.retryPolicy();
    }
}
