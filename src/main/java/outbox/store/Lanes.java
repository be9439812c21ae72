package outbox.store;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** Each lane's head and waits, indexed so that finding the next operation never scans the backlog. */
public final class Lanes {
    /**
     * Where a lane stands.
     *
     * @param claimed whether an attempt is in flight, in which case {@code dueAt} is the end of its lease
     */
    public record Position(String origin, long head, long turn, boolean behind, boolean claimed, Instant dueAt) {}

    /** Must be spelt as in the index lane_due. */
    static final String DUE = "max(hold_until, backoff_until)";

    private static final String POSITION =
            "SELECT origin, head, turn, behind, claimed IS NOT NULL, " + DUE + " FROM lane ";
    private static final String AT = "INDEXED BY lane_due WHERE kind = ?1 AND origin = ?2 AND ";
    private static final String FREE = " AND NOT (?3 AND behind) AND head <= ?4 AND claimed IS NULL ";
    private static final String FIRST = "ORDER BY " + DUE + ", turn LIMIT 1";

    private record Head(long id, String origin, boolean behind) {}

    private final Sql sql;
    private final Set<Destination> heading = new HashSet<>();

    Lanes(Sql sql) {
        this.sql = sql;
    }

    /**
     * Where the lanes that this transaction has changed now point. A lane's next operation may be for another origin.
     */
    public Set<Destination> changedDestinations() {
        return heading;
    }

    /** Every destination that a lane points at. It costs an index seek each, however many lanes there are. */
    public List<Destination> destinations() {
        List<Destination> found = new ArrayList<>();
        Function<Row, Destination> reader = row -> new Destination(row.text(), row.text());
        String select = "SELECT kind, origin FROM lane INDEXED BY lane_due WHERE ";
        Optional<Destination> next = sql.first(select + "kind > ? ORDER BY kind, origin LIMIT 1", reader, "");
        while (next.isPresent()) {
            Destination last = next.get();
            found.add(last);
            next = sql.first(
                    select + "kind = ? AND origin > ? ORDER BY origin LIMIT 1", reader, last.kind(), last.origin());
            if (next.isEmpty()) {
                next = sql.first(select + "kind > ? ORDER BY kind, origin LIMIT 1", reader, last.kind());
            }
        }
        return found;
    }

    /**
     * The due lane whose turn it is.
     *
     * @param strict pass over lanes that are behind a parked operation
     * @param lastId pass over lanes whose head is newer
     */
    public Optional<Position> next(Destination destination, Instant horizon, boolean strict, long lastId) {
        String query = POSITION + AT + DUE + " BETWEEN ?5 AND ?6" + FREE + FIRST;
        Optional<Position> first =
                sql.first(query, Lanes::position, destination.kind(), destination.origin(), strict, lastId, 0, horizon);
        if (first.isEmpty() || first.get().dueAt.isAfter(Instant.EPOCH)) {
            return first;
        }
        // Lanes that never waited sort first, and must not starve those whose wait is over.
        return sql.first(query, Lanes::position, destination.kind(), destination.origin(), strict, lastId, 1, horizon)
                .filter(waited -> waited.turn <= first.get().turn)
                .or(() -> first);
    }

    /** The lane whose wait or lease ends first after {@code horizon}. */
    public Optional<Position> nextAfter(Destination destination, Instant horizon, boolean strict) {
        return sql.first(
                POSITION + AT + DUE + " > ?4 AND head IS NOT NULL AND (claimed IS NOT NULL OR NOT (?3 AND behind)) "
                        + FIRST,
                Lanes::position,
                destination.kind(),
                destination.origin(),
                strict,
                horizon);
    }

    /** A lane that is behind a parked operation. */
    public Optional<Position> anyBehind(Destination destination) {
        return sql.first(
                POSITION + AT + "behind AND head IS NOT NULL LIMIT 1",
                Lanes::position,
                destination.kind(),
                destination.origin());
    }

    public Optional<Position> of(Lane lane) {
        return sql.first(
                POSITION + "WHERE kind = ? AND grp = ? AND head IS NOT NULL",
                Lanes::position,
                lane.kind(),
                lane.group());
    }

    /** The operations in flight; of a batch, the first. */
    public List<Long> claims(Destination destination) {
        return sql.list(
                "SELECT claimed FROM lane " + AT + DUE + " > 0 AND claimed IS NOT NULL",
                Row::number,
                destination.kind(),
                destination.origin());
    }

    /** Zero if none is parked. */
    public long firstParked(Lane lane) {
        return sql.number("""
                SELECT id FROM operation INDEXED BY parked_in_lane
                WHERE kind = ? AND grp = ? AND parked_reason IS NOT NULL ORDER BY id LIMIT 1
                """, lane.kind(), lane.group());
    }

    public void renew(Operation claimed, Deadline lease) {
        sql.update(
                "UPDATE lane SET hold_until = ?, hold_length = ? WHERE kind = ? AND grp = ? AND claimed = ?",
                lease.until(),
                lease.length(),
                claimed.lane().kind(),
                claimed.lane().group(),
                claimed.id());
    }

    void claim(Operation head, long turn, Deadline lease) {
        int count = sql.update(
                """
                UPDATE lane SET claimed = head, turn = ?, hold_until = ?, hold_length = ?, backoff_until = 0,
                    backoff_length = 0
                WHERE kind = ? AND grp = ? AND head = ? AND claimed IS NULL
                """,
                turn,
                lease.until(),
                lease.length(),
                head.lane().kind(),
                head.lane().group(),
                head.id());
        if (count != 1) {
            throw new SqlError("a claim did not find its lane");
        }
    }

    /** Ends a claim. The backoff holds only if the operation is still the head. */
    void release(Operation claimed, Deadline hold, Deadline backoff) {
        Lane lane = claimed.lane();
        Head head = head(lane).orElse(null);
        if (head == null && hold.length().isZero()) {
            sql.update("DELETE FROM lane WHERE kind = ? AND grp = ?", lane.kind(), lane.group());
            return;
        }
        // A rest outlives the operation that caused it: the next one must not overtake that request.
        Deadline kept = head != null && head.id == claimed.id() ? backoff : Deadline.NONE;
        sql.update(
                """
                UPDATE lane SET claimed = NULL, head = ?, origin = ?, behind = ?,
                    hold_until = ?, hold_length = ?, backoff_until = ?, backoff_length = ?
                WHERE kind = ? AND grp = ?
                """,
                head == null ? null : head.id,
                head == null ? claimed.origin() : head.origin,
                head != null && head.behind,
                hold.until(),
                hold.length(),
                kept.until(),
                kept.length(),
                lane.kind(),
                lane.group());
        if (head != null) {
            heading.add(new Destination(lane.kind(), head.origin));
        }
    }

    void liftBackoff(Operation head) {
        sql.update(
                "UPDATE lane SET backoff_until = 0, backoff_length = 0 WHERE kind = ? AND grp = ? AND head = ?",
                head.lane().kind(),
                head.lane().group(),
                head.id());
    }

    /** Brings the lane's row in line with its operations. Every change to those ends with this. */
    void refresh(Lane lane) {
        Head head = head(lane).orElse(null);
        if (head == null) {
            sql.update("DELETE FROM lane WHERE kind = ? AND grp = ? AND hold_length = 0", lane.kind(), lane.group());
            sql.update(
                    "UPDATE lane SET head = NULL, backoff_until = 0, backoff_length = 0 WHERE kind = ? AND grp = ?",
                    lane.kind(),
                    lane.group());
            return;
        }
        sql.update("""
                INSERT OR FAIL INTO lane (kind, grp, origin, head, behind, turn)
                VALUES (?1, ?2, ?3, ?4, ?5, coalesce((SELECT turn FROM kind WHERE name = ?1), 0))
                ON CONFLICT (kind, grp) DO UPDATE SET origin = ?3, head = ?4, behind = ?5,
                    backoff_until = iif(head = ?4, backoff_until, 0), backoff_length = iif(head = ?4, backoff_length, 0)
                WHERE head IS NOT ?4 OR origin <> ?3 OR behind <> ?5
                """, lane.kind(), lane.group(), head.origin, head.id, head.behind);
        heading.add(new Destination(lane.kind(), head.origin));
    }

    private Optional<Head> head(Lane lane) {
        return sql.first("""
                SELECT id, origin, EXISTS (SELECT 1 FROM operation INDEXED BY parked_in_lane
                    WHERE kind = ?1 AND grp = ?2 AND parked_reason IS NOT NULL AND id < oldest.id)
                FROM operation oldest INDEXED BY waiting_in_lane
                WHERE kind = ?1 AND grp = ?2 AND parked_reason IS NULL ORDER BY id LIMIT 1
                """, row -> new Head(row.number(), row.text(), row.flag()), lane.kind(), lane.group());
    }

    private static Position position(Row row) {
        return new Position(row.text(), row.number(), row.number(), row.flag(), row.flag(), row.instant());
    }
}
