package outbox.model;

/** The ways in which an operation leaves the store undelivered. */
public enum Removal {
    DISCARDED,
    /** By {@code --replace}, so its caller has had what it asked for. */
    REPLACED,
    /** By {@code drop-oldest}. */
    DROPPED
}
