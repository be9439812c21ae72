package outbox.runner;

import java.util.Collection;
import java.util.List;
import outbox.config.KindConfig;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.Role;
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

    /** A call of {@code on_reply} does not use the link, so it takes no request's place. */
    boolean isRequest() {
        return operation.role() != Role.REPLY;
    }

    /** What it counts for against {@code --limit}. */
    int tries() {
        return isRequest() ? operation.unitSize() : 0;
    }

    static int countRequests(Collection<Claim> claims) {
        int count = 0;
        for (Claim claim : claims) {
            if (claim.isRequest()) {
                count++;
            }
        }
        return count;
    }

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
