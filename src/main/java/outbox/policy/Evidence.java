package outbox.policy;

import outbox.model.Failures;

/**
 * What a destination's deliveries prove about its failures, which are numbered from 1 as they happen.
 *
 * @param failures how many there have been
 * @param proven up to this number, each was followed by a request that the destination accepted
 * @param forgiven up to this number, they were part of an outage
 */
public record Evidence(long failures, long proven, long forgiven) {
    public static final Evidence NONE = new Evidence(0, 0, 0);

    /** Whether an acceptance has followed the failure that the operation is judged by, and that was no outage. */
    boolean singlesOut(Failures ofOperation) {
        return ofOperation.judgedBy() <= proven && isUnforgiven(ofOperation);
    }

    boolean isUnforgiven(Failures ofOperation) {
        return ofOperation.judgedBy() > forgiven;
    }

    /**
     * An operation's failures after one more. Its number moves on only once it has been judged or forgiven. Otherwise a
     * lane that always starts beside the others would stay one failure ahead of the proof.
     */
    Failures numbered(Failures before, boolean atFault) {
        boolean stillOpen = isUnforgiven(before) && !atFault;
        return new Failures(before.count() + 1, stillOpen ? before.judgedBy() : failures + 1);
    }

    Evidence afterFailure() {
        return new Evidence(failures + 1, proven, forgiven);
    }

    /** A request that left before a failure proves nothing about it: it may have had the last of a quota. */
    Evidence afterAcceptance(Evidence whenItLeft) {
        return new Evidence(failures, Math.max(proven, whenItLeft.failures), forgiven);
    }

    Evidence afterOutage() {
        return new Evidence(failures, failures, failures);
    }
}
