package outbox.store.tables;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.policy.LaneOrder;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** Each lane's head, waits and claim, indexed so that finding the next operation never scans the backlog. */
public final class Lanes {
    /** Must be spelt as in the index lane_due. */
    private static final String DUE = "max(hold_until, backoff_until)";

    private static final String STATE =
            "head, next, origin, turn, hold_until, hold_length, backoff_until, backoff_length";
    private static final String LEASE = "claimed, claimed_at, lease_until, lease_length";
    private static final String TROUBLE =
            "failing_since, tried_up_to, last_in_turn, aside_up_to, aside_until, aside_length, round, tries, witness, stale_at, round_backoff";
    private static final String SELECT =
            "SELECT kind, grp, stage, " + STATE + ", " + LEASE + ", " + TROUBLE + " FROM lane ";
    private static final List<String> UNCLAIMED = List.of("free", "behind");

    /** Takes a destination, the newest id that may be next, and the earliest time due. A stage must follow. */
    private static final String FRONT = SELECT
            + "INDEXED BY lane_due WHERE kind = ?1 AND origin = ?2 AND next <= ?3 AND " + DUE + " >= ?4 AND stage = ";

    private static final String SOONEST = " ORDER BY " + DUE + ", turn LIMIT 1";
    private static final String FRONT_OF_EACH_STAGE = "SELECT * FROM (" + FRONT + "'free'" + SOONEST
            + ") UNION ALL SELECT * FROM (" + FRONT + "'behind'" + SOONEST + ")";

    /** Before any turn that a kind gives out. */
    private static final long FIRST = 0;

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

    /** The destinations whose lanes have changed since the last call. */
    public List<Destination> takeChanged() {
        List<Destination> taken = new ArrayList<>(changed);
        changed.clear();
        return taken;
    }

    /** An operation has joined a lane behind others, which may fill a batch. */
    void noteArrival(Destination destination) {
        changed.add(destination);
    }

    /** Every destination that an unclaimed lane points at. It costs a seek each, however many lanes there are. */
    public Set<Destination> destinations() {
        flush();
        Set<Destination> found = new LinkedHashSet<>();
        for (String stage : UNCLAIMED) {
            found.addAll(destinations(stage));
        }
        return found;
    }

    /**
     * The few unclaimed lanes of a destination among which is the one to go next, or to be due next: of those that are
     * behind a parked operation and those that are not, the first without a wait and the first with one.
     *
     * @param lastId pass over lanes whose next operation is newer
     */
    public List<LaneState> fronts(Destination destination, long lastId) {
        List<LaneState> fronts = new ArrayList<>();
        for (LaneState first : sql.list(FRONT_OF_EACH_STAGE, Lanes::read, destination, lastId, 0)) {
            fronts.add(first);
            if (!first.hasWait()) {
                sql.first(FRONT + "?5" + SOONEST, Lanes::read, destination, lastId, 1, stage(first))
                        .ifPresent(fronts::add);
            }
        }
        for (LaneState lane : unwritten.values()) {
            if (UNCLAIMED.contains(stage(lane))
                    && lane.next() <= lastId
                    && lane.destination().equals(destination)) {
                fronts.add(lane);
            }
        }
        return fronts;
    }

    /**
     * As {@link #fronts}, of the lanes whose next body is at most {@code small} or more than {@code huge}. It may look
     * at them all.
     */
    public List<LaneState> frontsBySize(Destination destination, long lastId, long small, long huge) {
        flush();
        String query = SELECT + "INDEXED BY lane_due WHERE stage = ? AND kind = ? AND origin = ? AND next <= ?"
                + " AND (SELECT coalesce(body_length, 0) NOT BETWEEN ? + 1 AND ? FROM operation WHERE id = next) ORDER BY "
                + DUE + ", turn LIMIT 1";
        return UNCLAIMED.stream()
                .flatMap(stage -> sql.list(query, Lanes::read, stage, destination, lastId, small, huge).stream())
                .toList();
    }

    /** For each destination, one lane whose head follows an operation that is not delivered yet. */
    public List<LaneState> awaiting() {
        flush();
        String query = SELECT + "INDEXED BY lane_due WHERE stage = 'awaiting' AND kind = ? AND origin = ? LIMIT 1";
        List<LaneState> found = new ArrayList<>();
        for (Destination next : destinations("awaiting")) {
            found.addAll(sql.list(query, Lanes::read, next));
        }
        return found;
    }

    public List<LaneState> claimed() {
        flush();
        return sql.list(SELECT + "INDEXED BY lane_due WHERE stage = 'claimed'", Lanes::read);
    }

    /** The lane's waiting operations, of which none is older than {@code from}. Zero says that none waits. */
    public LaneOrder.Queue queue(Lane lane, long from) {
        return new LaneQueue(sql, lane, from);
    }

    /** Stores a lane that {@link LaneOrder} has pointed at its next operation. */
    void point(LaneState lane) {
        put(lane.isEmpty() ? lane : lane.withTurn(turnOf(lane, of(lane.lane()))));
        if (!lane.isEmpty()) {
            changed.add(lane.destination());
        }
    }

    /** Lanes take turns. A lane that is trying witnesses goes first, so that its tries stay close together. */
    private long turnOf(LaneState lane, LaneState before) {
        if (lane.isTryingWitnesses()) {
            return FIRST;
        }
        if (before.isEmpty() || before.lease() != null) {
            return kinds.nextTurn(lane.lane().kind());
        }
        return lane.turn();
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
            String again = "UPDATE lane SET (head, next, " + LEASE + ") = (?1, ?1, ?2, ?3, ?4, ?5)"
                    + " WHERE kind = ?6 AND grp = ?7 AND origin = ?8 AND failing_since IS NULL";
            if (lease == null
                    || lane.trouble() != null
                    || sql.update(
                                    again,
                                    lane.head(),
                                    values(lease),
                                    lane.lane(),
                                    lane.front().origin())
                            == 0) {
                write(lane);
            }
        }
        unwritten.clear();
        last = null;
    }

    private List<Destination> destinations(String stage) {
        List<Destination> found = new ArrayList<>();
        for (Destination next = after(stage, new Destination("", "")); next != null; next = after(stage, next)) {
            found.add(next);
        }
        return found;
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
                "REPLACE INTO lane (kind, grp, stage, " + STATE + ", " + LEASE + ", " + TROUBLE + ") VALUES (?"
                        + ", ?".repeat(25) + ")",
                List.of(
                        lane.lane(),
                        stage(lane),
                        lane.head(),
                        lane.next(),
                        lane.front().origin(),
                        lane.turn(),
                        lane.hold(),
                        lane.backoff()),
                values(lane.lease()),
                values(lane.trouble()));
    }

    private static String stage(LaneState lane) {
        if (lane.lease() != null) {
            return "claimed";
        }
        if (lane.isEmpty()) {
            return "empty";
        }
        if (lane.front().awaiting()) {
            return "awaiting";
        }
        return lane.front().behind() ? "behind" : "free";
    }

    private static List<@Nullable Object> values(LaneState.@Nullable Lease lease) {
        return lease == null
                ? Arrays.asList(null, null, Deadline.NONE)
                : Arrays.asList(lease.unitId(), lease.claimedAt(), lease.deadline());
    }

    private static List<@Nullable Object> values(@Nullable LaneTrouble given) {
        LaneTrouble trouble = requireNonNullElse(given, LaneTrouble.beginning(Instant.EPOCH));
        LaneTrouble.Round round = trouble.round();
        return Arrays.asList(
                given == null ? null : trouble.since(),
                List.of(
                        trouble.triedUpTo(),
                        trouble.lastInTurn(),
                        trouble.aside().upTo(),
                        trouble.aside().backoff()),
                Arrays.asList(round.number(), round.tries(), round.witness(), round.staleAt(), round.backoff()));
    }

    private static LaneState read(Row row) {
        Lane lane = new Lane(row.text(), row.text());
        String stage = row.text();
        LaneState.Front front = new LaneState.Front(
                row.number(), row.number(), row.text(), stage.equals("behind"), stage.equals("awaiting"));
        LaneState state =
                new LaneState(lane, front, row.number(), row.deadline(), row.deadline(), lease(row), trouble(row));
        if (!state.isEmpty() && state.next() != state.head() && state.trouble() == null) {
            throw new SqlError("a lane disagrees with itself");
        }
        return state;
    }

    private static LaneState.@Nullable Lease lease(Row row) {
        Long claimed = row.numberOrNull();
        if (claimed == null) {
            row.skip(3);
            return null;
        }
        return new LaneState.Lease(claimed, row.instant(), row.deadline());
    }

    private static @Nullable LaneTrouble trouble(Row row) {
        Instant since = row.instantOrNull();
        if (since == null) {
            return null;
        }
        return new LaneTrouble(
                since,
                row.number(),
                row.number(),
                new LaneTrouble.Aside(row.number(), row.deadline()),
                new LaneTrouble.Round(
                        row.integer(),
                        row.integer(),
                        row.number(),
                        row.instantOrNull(),
                        Duration.ofMillis(row.number())));
    }
}
