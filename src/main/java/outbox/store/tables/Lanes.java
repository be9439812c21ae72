package outbox.store.tables;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** Each lane's head, waits and claim, indexed so that finding the next operation never scans the backlog. */
public final class Lanes {
    /** Must be spelt as in the index lane_due. */
    private static final String DUE = "max(hold_until, backoff_until)";

    private static final String STATE = "origin, head, turn, hold_until, hold_length, backoff_until, backoff_length";
    private static final String LEASE = "claimed, claimed_at, lease_until, lease_length";
    private static final String SELECT = "SELECT kind, grp, stage = 'behind', " + STATE + ", " + LEASE + " FROM lane ";
    private static final List<String> UNCLAIMED = List.of("free", "behind");

    private final Sql sql;
    private final Kinds kinds;

    /** Changes to lanes whose row has a claim. Such a lane mostly gets its next at once, and its indexes then stay. */
    private final Map<Lane, LaneState> unwritten = new LinkedHashMap<>();

    private final Set<Destination> changed = new LinkedHashSet<>();
    private @Nullable LaneState last;

    Lanes(Sql sql, Kinds kinds) {
        this.sql = sql;
        this.kinds = kinds;
    }

    public LaneState of(Lane lane) {
        if (last == null || !last.lane().equals(lane)) {
            last = unwritten.containsKey(lane)
                    ? unwritten.get(lane)
                    : sql.first(SELECT + "WHERE kind = ? AND grp = ?", Lanes::read, lane)
                            .orElse(LaneState.empty(lane));
        }
        return requireNonNull(last);
    }

    /** Where the lanes that have changed since the last call now point. */
    public List<Destination> takeChanged() {
        List<Destination> taken = new ArrayList<>(changed);
        changed.clear();
        return taken;
    }

    /** Every destination that an unclaimed lane points at. It costs a seek each, however many lanes there are. */
    public Set<Destination> destinations() {
        flush();
        Set<Destination> found = new LinkedHashSet<>();
        for (String stage : UNCLAIMED) {
            for (Destination next = after(stage, new Destination("", "")); next != null; next = after(stage, next)) {
                found.add(next);
            }
        }
        return found;
    }

    /**
     * The few unclaimed lanes of a destination among which is the one to go next, or to be due next: of those that are
     * behind a parked operation and those that are not, the first without a wait and the first with one.
     *
     * @param lastId pass over lanes whose head is newer
     */
    public List<LaneState> fronts(Destination destination, long lastId) {
        String query = SELECT + "INDEXED BY lane_due WHERE stage = ? AND kind = ? AND origin = ? AND " + DUE
                + " >= ? AND head <= ? ORDER BY " + DUE + ", turn LIMIT 1";
        List<LaneState> fronts = new ArrayList<>();
        for (String stage : UNCLAIMED) {
            Optional<LaneState> first = sql.first(query, Lanes::read, stage, destination, 0, lastId);
            first.ifPresent(fronts::add);
            if (first.isPresent() && first.get().dueAt().equals(Instant.EPOCH)) {
                sql.first(query, Lanes::read, stage, destination, 1, lastId).ifPresent(fronts::add);
            }
        }
        for (LaneState lane : unwritten.values()) {
            if (UNCLAIMED.contains(stage(lane))
                    && lane.head() <= lastId
                    && lane.destination().equals(destination)) {
                fronts.add(lane);
            }
        }
        return fronts;
    }

    public List<LaneState> claimed() {
        flush();
        return sql.list(SELECT + "INDEXED BY lane_due WHERE stage = 'claimed'", Lanes::read);
    }

    /**
     * Stores the lane with its oldest waiting operation as its head. The backoff holds only if that is the head still.
     *
     * @param from no waiting operation is older; zero if none waits
     */
    void putWithHead(LaneState lane, long from) {
        LaneState before = of(lane.lane());
        long turn = before.head() == 0 || before.lease() != null
                ? kinds.nextTurn(lane.lane().kind())
                : lane.turn();
        Function<Row, LaneState> reader = row -> {
            long head = row.number();
            Deadline backoff = head == lane.head() ? lane.backoff() : Deadline.NONE;
            return new LaneState(lane.lane(), row.text(), head, row.flag(), turn, lane.hold(), backoff, lane.lease());
        };
        Optional<LaneState> found = from == 0 ? Optional.empty() : sql.first("""
                SELECT id, origin, EXISTS (SELECT 1 FROM operation INDEXED BY in_lane
                    WHERE kind = ?1 AND grp = ?2 AND parked = 1 AND id < oldest.id)
                FROM operation oldest INDEXED BY in_lane
                WHERE kind = ?1 AND grp = ?2 AND parked = 0 AND id >= ?3 AND delivered = 0 ORDER BY id LIMIT 1
                """, reader, lane.lane(), from);
        // A rest outlives the operation that caused it: the next one must not overtake that request.
        put(found.orElse(LaneState.empty(lane.lane()).with(lane.hold(), Deadline.NONE, null)));
        found.ifPresent(headed -> changed.add(headed.destination()));
    }

    void put(LaneState lane) {
        if (unwritten.containsKey(lane.lane()) || of(lane.lane()).lease() != null) {
            unwritten.put(lane.lane(), lane);
        } else {
            write(lane);
        }
        last = lane;
    }

    /** Before any SQL that reads or changes lanes behind this class's back. */
    void flush() {
        for (LaneState lane : unwritten.values()) {
            LaneState.Lease lease = lane.lease();
            String again =
                    "UPDATE lane SET (head, " + LEASE + ") = (?, ?, ?, ?, ?) WHERE kind = ? AND grp = ? AND origin = ?";
            if (lease == null || sql.update(again, lane.head(), values(lease), lane.lane(), lane.origin()) == 0) {
                write(lane);
            }
        }
        unwritten.clear();
        last = null;
    }

    /** With ">", SQLite would step over every lane of the last destination. */
    private @Nullable Destination after(String stage, Destination previous) {
        String query = """
                SELECT kind, origin FROM lane INDEXED BY lane_due
                WHERE stage = ? AND (kind, origin) >= (?, ? || char(1)) ORDER BY kind, origin LIMIT 1
                """;
        return sql.first(query, row -> new Destination(row.text(), row.text()), stage, previous)
                .orElse(null);
    }

    private void write(LaneState lane) {
        if (lane.head() == 0 && lane.hold().length().isZero()) {
            sql.update("DELETE FROM lane WHERE kind = ? AND grp = ?", lane.lane());
            return;
        }
        sql.update(
                "REPLACE INTO lane (kind, grp, stage, " + STATE + ", " + LEASE + ") VALUES (?" + ", ?".repeat(13) + ")",
                lane.lane(),
                stage(lane),
                lane.origin(),
                lane.head(),
                lane.turn(),
                lane.hold(),
                lane.backoff(),
                values(lane.lease()));
    }

    private static String stage(LaneState lane) {
        return lane.lease() != null ? "claimed" : lane.head() == 0 ? "empty" : lane.behind() ? "behind" : "free";
    }

    private static List<@Nullable Object> values(LaneState.@Nullable Lease lease) {
        return lease == null
                ? Arrays.asList(null, null, Deadline.NONE)
                : Arrays.asList(lease.unitId(), lease.claimedAt(), lease.deadline());
    }

    private static LaneState read(Row row) {
        Lane lane = new Lane(row.text(), row.text());
        boolean behind = row.flag();
        LaneState state = new LaneState(
                lane, row.text(), row.number(), behind, row.number(), row.deadline(), row.deadline(), null);
        Long claimed = row.numberOrNull();
        return claimed == null
                ? state
                : state.with(
                        state.hold(), state.backoff(), new LaneState.Lease(claimed, row.instant(), row.deadline()));
    }
}
