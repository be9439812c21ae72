package outbox.log;

import org.jspecify.annotations.Nullable;
import outbox.model.Action;
import outbox.model.Trouble;
import outbox.util.Labels;

/** What an entry is about. Users know it as the entry's {@code event}. */
public enum Topic {
    OFFLINE,
    OUTAGE,
    /** The end of an {@link #OFFLINE} or an {@link #OUTAGE}. */
    ONLINE,
    FAULT,
    CONFIG,
    /** The end of a {@link #FAULT} or of a broken {@link #CONFIG}. */
    CLEARED,
    OVERDUE,
    PARKED,
    DROPPED,
    REFUSED,
    NOT_KEPT,
    GAP,
    SAME_TIME,
    KILLED,
    SALVAGED,
    RETRY,
    AMEND,
    DISCARD,
    PAUSE,
    RESUME,
    RECOVER,
    IMPORT;

    public String label() {
        return Labels.of(this).replace('_', '-');
    }

    /** Null for a label that is damaged, which is no reason to salvage a store. */
    static @Nullable Topic ofLabel(String label) {
        for (Topic topic : values()) {
            if (topic.label().equals(label)) {
                return topic;
            }
        }
        return null;
    }

    static Topic of(Action action) {
        return valueOf(action.name());
    }

    static Topic of(Trouble trouble) {
        return valueOf(trouble.name());
    }

    /** Whether a run tells of it, if nobody has been shown it. */
    boolean isNews() {
        return switch (this) {
            case OUTAGE, FAULT, CONFIG, OVERDUE, PARKED, DROPPED, GAP, SAME_TIME -> true;
            default -> false;
        };
    }

    /** Whether it lasts until something ends it. */
    boolean isTrouble() {
        return switch (this) {
            case OFFLINE, OUTAGE, FAULT, CONFIG, OVERDUE -> true;
            default -> false;
        };
    }
}
