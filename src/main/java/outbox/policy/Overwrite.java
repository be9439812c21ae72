package outbox.policy;

import outbox.model.DeliveryState;
import outbox.model.Outcome;

/** When an older write, which a later one to its URL has passed, would put old data over new. */
public final class Overwrite {
    private Overwrite() {}

    /**
     * For a later write that was delivered or went unanswered. It is taken to have changed nothing only if the server
     * itself says that it failed, or if it failed as the older one did.
     */
    public static boolean wouldUndo(DeliveryState older, Outcome ofLater) {
        if (ofLater.type() == Outcome.Type.DONE) {
            return true;
        }
        boolean failedAlike = older.lastStatus() != null && older.lastStatus().equals(ofLater.status());
        return !ofLater.isOwnError() && !failedAlike;
    }
}
