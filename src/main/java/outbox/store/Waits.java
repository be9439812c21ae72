package outbox.store;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.store.sqlite.Sql;

/** Changes to all stored waits at once. None of them writes unless a wait is affected. */
public final class Waits {
    /** A wait is the columns {@code name}_until and {@code name}_length. */
    private record Wait(String table, String name) {}

    private static final List<Wait> ALL = List.of(
            new Wait("lane", "hold"),
            new Wait("lane", "backoff"),
            new Wait("destination", "backoff"),
            new Wait("destination", "floor"),
            new Wait("kind", "rate"));

    /** Reaches the lanes that wait through the index, past any number that do not. */
    private static final String WAITING_LANES = " AND kind = ?2 AND origin = ?3 AND " + Lanes.DUE + " > 0";

    private final Transaction transaction;
    private final Sql sql;

    Waits(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** Restarts each wait that began after {@code now}, which shows that the clock was set back. */
    public void repair(Instant now) {
        change("#_until = ?1 + #_length WHERE #_length > 0 AND #_until - #_length > ?1", now);
    }

    /** Moves each wait along with a jump of the clock, so that what is left of it stays the same. */
    public void shift(Duration jump) {
        change("#_until = max(1, #_until + ?1) WHERE #_length > 0", jump);
    }

    /** Lifts the backoffs of one kind, or of all. Leases, rests, rates and Retry-After stay. */
    public void lift(@Nullable String kind) {
        for (Destination destination : transaction.lanes().destinations()) {
            if (kind == null || kind.equals(destination.kind())) {
                sql.update(
                        "UPDATE lane INDEXED BY lane_due SET backoff_until = 0,"
                                + " backoff_length = 0 WHERE backoff_length > ?1"
                                + WAITING_LANES,
                        0,
                        destination.kind(),
                        destination.origin());
            }
        }
        liftDestinations(kind);
    }

    /** Lifts the backoffs in the way of one lane. */
    public void liftFor(Lane lane) {
        sql.update(
                "UPDATE lane SET backoff_until = 0, backoff_length = 0 WHERE"
                        + " backoff_length > 0 AND kind = ? AND grp = ?",
                lane.kind(),
                lane.group());
        liftDestinations(lane.kind());
    }

    /** Forgets empty lanes whose rest is over. */
    void prune(Instant now) {
        for (Destination destination : transaction.lanes().destinations()) {
            sql.update(
                    "DELETE FROM lane INDEXED BY lane_due WHERE head IS NULL AND hold_until <= ?1" + WAITING_LANES,
                    now,
                    destination.kind(),
                    destination.origin());
        }
    }

    private void liftDestinations(@Nullable String kind) {
        sql.update(
                "UPDATE destination SET backoff_until = 0, backoff_length = 0 WHERE"
                        + " backoff_length > 0 AND (?1 IS NULL OR kind = ?1)",
                kind);
    }

    private void change(String template, Object value) {
        List<Destination> destinations = transaction.lanes().destinations();
        for (Wait wait : ALL) {
            String clause = " SET " + template.replace("#", wait.name);
            if (wait.table.equals("lane")) {
                for (Destination destination : destinations) {
                    sql.update(
                            "UPDATE lane INDEXED BY lane_due" + clause + WAITING_LANES,
                            value,
                            destination.kind(),
                            destination.origin());
                }
            } else {
                sql.update("UPDATE " + wait.table + clause, value);
            }
        }
    }
}
