package outbox.model;

/** Why an operation is parked. */
public enum Reason {
    REJECTED,
    EXHAUSTED,
    EXPIRED,
    INVALID,
    UNCERTAIN,
    SUPERSEDED,
    ORPHANED
}
