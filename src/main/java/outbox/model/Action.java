package outbox.model;

/** The commands with which an operator changes a store. */
public enum Action {
    RETRY,
    AMEND,
    DISCARD,
    PAUSE,
    RESUME,
    RECOVER,
    IMPORT
}
