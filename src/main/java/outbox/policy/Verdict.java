package outbox.policy;

import outbox.model.Outcome;

/** What an outcome says about its operation. A failure that every request may be getting is held against none. */
public enum Verdict {
    ACCEPTED,
    /** It parks: it got a rejection, or a refusal that was no outage. */
    REJECTED,
    /** It failed, its destination then accepted another, and it has now failed again. */
    AT_FAULT,
    /** It failed or was refused, and so far everything else may be faring the same. */
    IN_DOUBT,
    /** The destination was not reached. */
    OFFLINE;

    /** With fewer waiting, a refusal at an address that has never worked is taken for a typo. */
    private static final int BACKLOG = 3;

    public static Verdict of(Attempted attempt) {
        Outcome outcome = attempt.outcome();
        boolean atFault = isAtFault(attempt);
        if (outcome.is(Outcome.Mark.REFUSED) && !atFault && mayBeAnOutage(attempt)) {
            return IN_DOUBT;
        }
        return switch (outcome.type()) {
            case DONE -> ACCEPTED;
            case REJECTED -> REJECTED;
            case RETRY -> atFault ? AT_FAULT : IN_DOUBT;
            case UNAVAILABLE -> ofUnavailable(attempt, atFault);
        };
    }

    public boolean isFailure() {
        return this == AT_FAULT || this == IN_DOUBT;
    }

    /** A witness is there to test the destination, and is not itself on trial. */
    private static boolean isAtFault(Attempted attempt) {
        return !attempt.isWitness()
                && attempt.context().atClaim().evidence().singlesOut(attempt.failures())
                && attempt.context().health().evidence().singlesOut(attempt.failures());
    }

    /** A server that says "later" is taken at its word for as long as the lane's patience lasts. */
    private static Verdict ofUnavailable(Attempted attempt, boolean atFault) {
        if (attempt.outcome().is(Outcome.Mark.SILENT)) {
            return OFFLINE;
        }
        return atFault && attempt.isPatienceOver() ? AT_FAULT : IN_DOUBT;
    }

    private static boolean mayBeAnOutage(Attempted attempt) {
        Outcome refusal = attempt.outcome();
        Attempted.Backlog backlog = attempt.backlog();
        if (refusal.type() == Outcome.Type.DONE) {
            // A DELETE that finds nothing after an error may have met the next stage of the same outage.
            boolean afterError = attempt.claimed().delivery().lastStatus() != null;
            return afterError && !attempt.config().strict() && backlog.waiting() >= BACKLOG;
        }
        if (refusal.is(Outcome.Mark.UNSURE)) {
            // A form's handler redirects each request that it takes, so no number of these makes an outage.
            return !attempt.context().health().appearance().handlesForms() && backlog.addressWorked();
        }
        return backlog.waiting() >= BACKLOG || backlog.addressWorked();
    }
}
