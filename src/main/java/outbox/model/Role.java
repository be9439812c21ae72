package outbox.model;

/** Who an operation is from. Those that outbox makes itself cause no notices. */
public enum Role {
    USER,
    NOTICE,
    /** It hands the reply of a delivery to the command that {@code on_reply} names. */
    REPLY,
    /** The store's status, of which only the newest waits. */
    REPORT,
    /** It tells a server that an upload was given up. It is not counted as a delivery. */
    ABORT
}
