package outbox.operation;

/** Why an operation is parked. */
public enum Reason {
    REJECTED,
    EXHAUSTED,
    EXPIRED,
    INVALID,
    UNCERTAIN
}
