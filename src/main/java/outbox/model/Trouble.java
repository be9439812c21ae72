package outbox.model;

/** Why a destination takes nothing. */
public enum Trouble {
    /** Something on this machine, such as a secret that cannot be read, keeps requests from leaving. */
    FAULT,
    /** It cannot be reached. */
    OFFLINE,
    /** It answers, and accepts nothing. */
    OUTAGE
}
