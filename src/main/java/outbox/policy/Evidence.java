package outbox.policy;

import outbox.model.Setbacks;

/**
 * What a destination has accepted since an operation failed there. Time is counted in epochs, each of which ends when a
 * request that left after a failure is accepted.
 *
 * @param cited something has failed in this epoch
 * @param excused failures up to this epoch were an outage, since an operation that had one has been accepted
 * @param confirmed up to this epoch, three operations in a row were refused alike
 */
public record Evidence(long epoch, boolean cited, long excused, long confirmed) {
    public static final Evidence NONE = new Evidence(0, false, -1, -1);

    /** Fewer failures than this, of one operation, are no sign that there was an outage. */
    private static final int BLIP = 3;

    /** Whether another was accepted since the operation last failed, so that a failure now is its own. */
    public boolean singlesOut(Setbacks setbacks) {
        return setbacks.count() > 0 && setbacks.epoch() < epoch && setbacks.epoch() > excused;
    }

    /** Whether a refusal that was never doubted has turned out to be the operation's own. */
    public boolean convicts(Setbacks setbacks) {
        return setbacks.doubt() == Setbacks.Doubt.SUSPECT && setbacks.epoch() > confirmed && singlesOut(setbacks);
    }

    Evidence failed(boolean thirdRefusal) {
        return new Evidence(epoch, true, excused, thirdRefusal ? epoch : confirmed);
    }

    /** One that left before the failure proves nothing: it may have had the last of a quota. */
    Evidence accepted(Setbacks ofAccepted, Evidence atClaim) {
        boolean ends = atClaim.cited && atClaim.epoch == epoch;
        boolean excuses = ofAccepted.refused() || ofAccepted.count() >= BLIP;
        return ends || excuses
                ? new Evidence(
                        ends ? epoch + 1 : epoch,
                        cited && !ends,
                        excuses ? Math.max(excused, ofAccepted.epoch()) : excused,
                        confirmed)
                : this;
    }
}
