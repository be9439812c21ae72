package outbox.model;

/** Who an operation is from. Those that outbox makes itself cause no notices. */
public enum Role {
    USER,
    NOTICE,
    /** It tells a server that an upload was given up. It is not counted as a delivery. */
    ABORT
}
