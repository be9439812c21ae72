package outbox.runner;

import java.util.Collection;
import java.util.List;
import outbox.config.KindConfig;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.policy.DestinationHealth;
import outbox.transport.Request;

/**
 * An attempt that the store knows about, and that may now be made.
 *
 * @param operation in flight; of a batch, the first
 * @param health of its destination when it was claimed
 */
public record Claim(
        Operation operation, List<Long> memberIds, KindConfig config, DestinationHealth health, Request request) {
    /** A claim with its outcome, ready to be settled. */
    public record Finished(Claim claim, Outcome outcome) {}

    static boolean anyTo(Destination destination, Collection<Claim> claims) {
        for (Claim claim : claims) {
            if (claim.operation.destination().equals(destination)) {
                return true;
            }
        }
        return false;
    }

    static boolean anyOf(Lane lane, Collection<Claim> claims) {
        for (Claim claim : claims) {
            if (claim.operation.lane().equals(lane)) {
                return true;
            }
        }
        return false;
    }
}
