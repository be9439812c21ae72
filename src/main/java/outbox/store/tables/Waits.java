package outbox.store.tables;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import outbox.model.Destination;
import outbox.model.Lane;

/** Changes to all stored waits at once. None of them writes unless a wait is affected. */
public final class Waits {
    /** A wait is the columns {@code name}_until and {@code name}_length, in those rows of a table that may have it. */
    private record Wait(String table, String rows, String name) {}

    private static final String WAITING_LANES = "hold_length + backoff_length + aside_length > 0";
    private static final Wait LANE_BACKOFF = new Wait("lane INDEXED BY lane_waits", WAITING_LANES, "backoff");
    private static final Wait ASIDE = new Wait("lane INDEXED BY lane_waits", WAITING_LANES, "aside");
    private static final Wait DESTINATION_BACKOFF = new Wait("destination", "true", "backoff");
    private static final List<Wait> ALL = List.of(
            LANE_BACKOFF,
            ASIDE,
            DESTINATION_BACKOFF,
            new Wait("lane INDEXED BY lane_waits", WAITING_LANES, "hold"),
            new Wait("lane INDEXED BY lane_due", "stage = 'claimed'", "lease"),
            new Wait("destination", "true", "floor"),
            new Wait("kind", "true", "rate"));
    private static final String LIFTED = "#_until = 0, #_length = 0";

    private final Transaction transaction;

    Waits(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Restarts each wait that began after {@code now}, which shows that the clock was set back. */
    public void repair(Instant now) {
        ALL.forEach(wait -> change(wait, "#_until = ?1 + #_length", "#_until - #_length > ?1", now));
    }

    /** Moves each wait along with a jump of the clock, so that what is left of it stays the same. */
    public void shift(Duration jump) {
        ALL.forEach(wait -> change(wait, "#_until = max(1, #_until + ?)", "true", jump));
    }

    /** Lifts the backoffs of one kind, or with the empty kind of all. Leases, rests, rates and Retry-After stay. */
    public void lift(String kind) {
        for (Wait wait : List.of(LANE_BACKOFF, ASIDE, DESTINATION_BACKOFF)) {
            change(wait, LIFTED, "? IN ('', kind)", kind);
        }
    }

    /** Lifts the backoffs in the way of one lane. */
    public void liftFor(Lane lane) {
        change(LANE_BACKOFF, LIFTED, "kind = ? AND grp = ?", lane);
        change(DESTINATION_BACKOFF, LIFTED, "kind = ?", lane.kind());
    }

    /** Once a destination accepts again: lifts the backoffs of its failing lanes, but not of what has stepped aside. */
    public void liftAfterOutage(Destination destination) {
        change(
                LANE_BACKOFF,
                LIFTED,
                "kind = ? AND origin = ? AND failing_since NOT NULL AND next > aside_up_to",
                destination);
    }

    /** Forgets empty lanes whose rest is over. */
    public void prune(Instant now) {
        transaction.lanes().flush();
        transaction.sql.update("DELETE FROM lane INDEXED BY lane_due WHERE stage = 'empty' AND hold_until <= ?", now);
    }

    private void change(Wait wait, String set, String where, Object value) {
        transaction.lanes().flush();
        transaction.kinds().flush();
        String update =
                "UPDATE " + wait.table + " SET " + set + " WHERE #_length > 0 AND " + wait.rows + " AND " + where;
        transaction.sql.update(update.replace("#", wait.name), value);
    }
}
