package outbox.model;

/** Where an operation stands. docs/architecture.md draws the transitions. */
public enum State {
    PENDING,
    IN_FLIGHT,
    PARKED,
    DELIVERED
}
