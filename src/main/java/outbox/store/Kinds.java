package outbox.store;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.State;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** Each kind's running counts and rate. Changes gather in memory, and are written once, before the commit. */
public final class Kinds {
    /** A kind's row, as this transaction has it so far. */
    public static final class Tally {
        private final String name;
        private final long[] counts = new long[State.values().length];
        private long bytes;
        private long dropped;
        private @Nullable Instant lastDeliveryAt;
        private long turn;
        private Deadline rate = Deadline.NONE;
        private boolean stored;
        private boolean changed;

        private Tally(String name) {
            this.name = name;
        }

        public String name() {
            return name;
        }

        @SuppressWarnings("EnumOrdinal") // never stored
        public long count(State state) {
            return counts[state.ordinal()];
        }

        public long waiting() {
            return count(State.PENDING) + count(State.IN_FLIGHT);
        }

        /** Of the bodies that are not delivered yet. */
        public long bytes() {
            return bytes;
        }

        public long dropped() {
            return dropped;
        }

        public @Nullable Instant lastDeliveryAt() {
            return lastDeliveryAt;
        }

        /** No request may start before this ends. */
        public Deadline rate() {
            return rate;
        }

        @SuppressWarnings("EnumOrdinal")
        private void add(State state, long count) {
            counts[state.ordinal()] += count;
        }
    }

    private static final String SELECT = "SELECT name, pending, in_flight, parked, delivered, bytes, dropped,"
            + " last_delivery_at, turn, rate_until, rate_length FROM kind ";

    private final Sql sql;
    private final Map<String, Tally> seen = new HashMap<>();

    Kinds(Sql sql) {
        this.sql = sql;
    }

    public Tally of(String kind) {
        Tally tally = seen.get(kind);
        if (tally == null) {
            tally = sql.first(SELECT + "WHERE name = ?", Kinds::read, kind).orElseGet(() -> new Tally(kind));
            seen.put(kind, tally);
        }
        return tally;
    }

    /** By name. */
    public List<Tally> all() {
        flush();
        return sql.list(SELECT + "ORDER BY name", Kinds::read);
    }

    /** Pending or in flight, in one kind or in all. */
    public long waiting(@Nullable String kind) {
        flush();
        return sql.number("SELECT sum(pending + in_flight) FROM kind WHERE ?1 IS NULL OR name = ?1", kind);
    }

    public void setRate(String kind, Deadline rate) {
        change(kind).rate = rate;
    }

    public void dropped(String kind, int count) {
        change(kind).dropped += count;
    }

    long nextTurn(String kind) {
        return ++change(kind).turn;
    }

    void added(String kind, long bytes) {
        Tally tally = change(kind);
        tally.add(State.PENDING, 1);
        tally.bytes += bytes;
    }

    void moved(String kind, State from, State to, int count) {
        Tally tally = change(kind);
        tally.add(from, -count);
        tally.add(to, count);
    }

    void removed(String kind, State from, int count, long bytes) {
        Tally tally = change(kind);
        tally.add(from, -count);
        tally.bytes -= bytes;
    }

    void resized(String kind, long bytes) {
        change(kind).bytes += bytes;
    }

    void delivered(String kind, int count, Instant now) {
        Tally tally = change(kind);
        tally.add(State.DELIVERED, count);
        tally.lastDeliveryAt = now;
    }

    void flush() {
        for (Tally tally : seen.values()) {
            if (!tally.changed) {
                continue;
            }
            if (!tally.stored) {
                sql.update("INSERT INTO kind (name) VALUES (?)", tally.name);
            }
            sql.update(
                    """
                    UPDATE kind SET pending = ?, in_flight = ?, parked = ?, delivered = ?, bytes = ?, dropped = ?,
                        last_delivery_at = ?, turn = ?, rate_until = ?, rate_length = ? WHERE name = ?
                    """,
                    tally.count(State.PENDING),
                    tally.count(State.IN_FLIGHT),
                    tally.count(State.PARKED),
                    tally.count(State.DELIVERED),
                    tally.bytes,
                    tally.dropped,
                    tally.lastDeliveryAt,
                    tally.turn,
                    tally.rate.until(),
                    tally.rate.length(),
                    tally.name);
            tally.stored = true;
            tally.changed = false;
        }
    }

    private Tally change(String kind) {
        Tally tally = of(kind);
        tally.changed = true;
        return tally;
    }

    private static Tally read(Row row) {
        Tally tally = new Tally(row.text());
        for (State state : State.values()) {
            tally.add(state, row.number());
        }
        tally.bytes = row.number();
        tally.dropped = row.number();
        tally.lastDeliveryAt = row.instantOrNull();
        tally.turn = row.number();
        tally.rate = row.deadline();
        tally.stored = true;
        return tally;
    }
}
