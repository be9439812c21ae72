package outbox.store.tables;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Detour;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.policy.Route;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** Each lane's head, waits and claim, indexed so that finding the next operation never scans the backlog. */
public final class Lanes {
    /** Must be spelt as in the index lane_due. */
    private static final String DUE = "max(hold_until, backoff_until)";

    private static final String STATE =
            "head, next, origin, turn, hold_until, hold_length, backoff_until, backoff_length";
    private static final String DETOUR =
            "detour_from, frontier, cleared, revisit_until, revisit_length, failing_since, refused, shared, round, tries, round_epoch, rotation";

    private static final String LEASE = "claimed, claimed_at, lease_until, lease_length";
    private static final String SELECT = "SELECT kind, grp, stage = 'behind', stage = 'awaiting', " + STATE + ", "
            + LEASE + ", " + DETOUR + " FROM lane ";
    private static final List<String> UNCLAIMED = List.of("free", "behind");

    /** A waiting operation, and whether an older one is parked. */
    private record Found(long id, String origin, boolean awaits, boolean behind) {}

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
        String query = SELECT + "INDEXED BY lane_due WHERE stage = ? AND kind = ? AND origin = ? AND " + DUE
                + " >= ? AND next <= ? ORDER BY " + DUE + ", turn LIMIT 1";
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

    /** The lane's first operation or batch from {@code id} on that could be tried; zero for none. */
    public long firstFrom(Lane lane, long id) {
        return first(lane, id, id).map(Found::id).orElse(0L);
    }

    /**
     * Stores the lane with its head and its next operation found anew.
     *
     * @param from no waiting operation is older; zero if none waits
     * @param keepBackoff even if another operation is now next
     */
    void putWithHead(LaneState lane, long from, boolean keepBackoff) {
        Lane name = lane.lane();
        Found head = from == 0 ? null : first(name, from, 0).orElse(null);
        if (head == null) {
            // A rest outlives the operation that caused it: the next one must not overtake that request.
            put(LaneState.empty(name).with(lane.hold(), Deadline.NONE, null));
            return;
        }
        Detour detour = lane.detour();
        if (detour != null
                && (head.awaits
                        || (head.id >= detour.frontier()
                                && (head.id != lane.head() || detour.spell().since() == null)))) {
            detour = null;
        }
        Found next = detour == null || detour.from() <= head.id
                ? head
                : first(name, detour.from(), detour.from()).orElse(null);
        Deadline backoff = next == null
                ? requireNonNull(detour).revisit()
                : keepBackoff || next.id == lane.next() ? lane.backoff() : Deadline.NONE;
        if (next == null) {
            next = head;
            detour = Route.interrupted(requireNonNull(detour));
        }
        LaneState before = of(name);
        // A round is of use only if it is not broken up.
        long turn = detour != null && detour.round().tries() > 0
                ? 0
                : before.head() == 0 || before.lease() != null ? kinds.nextTurn(name.kind()) : lane.turn();
        put(new LaneState(
                name,
                head.id,
                next.id,
                next.origin,
                head.behind,
                head.awaits,
                turn,
                lane.hold(),
                backoff,
                lane.lease(),
                detour));
        changed.add(new Destination(name.kind(), next.origin));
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
                    + " WHERE kind = ?6 AND grp = ?7 AND origin = ?8 AND detour_from IS NULL";
            if (lease == null
                    || lane.detour() != null
                    || sql.update(again, lane.head(), values(lease), lane.lane(), lane.origin()) == 0) {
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

    /**
     * With a {@code unitFrom}, neither the members of a batch that begins before that count, nor those that await
     * another.
     */
    private Optional<Found> first(Lane lane, long from, long unitFrom) {
        return sql.first("""
                SELECT id, origin, awaits, EXISTS (SELECT 1 FROM operation INDEXED BY in_lane
                    WHERE kind = ?1 AND grp = ?2 AND parked = 1 AND id < oldest.id)
                FROM operation oldest INDEXED BY in_lane
                WHERE kind = ?1 AND grp = ?2 AND parked = 0 AND id >= ?3 AND delivered = 0 AND coalesce(batch, id) >= ?4
                AND (?4 = 0 OR NOT awaits) ORDER BY id LIMIT 1
                """, row -> new Found(row.number(), row.text(), row.flag(), row.flag()), lane, from, unitFrom);
    }

    private void write(LaneState lane) {
        if (lane.head() == 0 && lane.hold().length().isZero()) {
            sql.update("DELETE FROM lane WHERE kind = ? AND grp = ?", lane.lane());
            return;
        }
        sql.update(
                "REPLACE INTO lane (kind, grp, stage, " + STATE + ", " + LEASE + ", " + DETOUR + ") VALUES (?"
                        + ", ?".repeat(26) + ")",
                List.of(
                        lane.lane(),
                        stage(lane),
                        lane.head(),
                        lane.next(),
                        lane.origin(),
                        lane.turn(),
                        lane.hold(),
                        lane.backoff()),
                values(lane.lease()),
                values(lane.detour()));
    }

    private static String stage(LaneState lane) {
        return lane.lease() != null
                ? "claimed"
                : lane.head() == 0 ? "empty" : lane.awaiting() ? "awaiting" : lane.behind() ? "behind" : "free";
    }

    private static List<@Nullable Object> values(LaneState.@Nullable Lease lease) {
        return lease == null
                ? Arrays.asList(null, null, Deadline.NONE)
                : Arrays.asList(lease.unitId(), lease.claimedAt(), lease.deadline());
    }

    private static List<@Nullable Object> values(@Nullable Detour given) {
        Detour detour = requireNonNullElse(given, Detour.NONE);
        Detour.Round round = detour.round();
        return Arrays.asList(
                given == null ? null : detour.from(),
                List.of(detour.frontier(), detour.cleared(), detour.revisit()),
                Arrays.asList(
                        detour.spell().since(),
                        detour.spell().refused(),
                        detour.spell().shared()),
                List.of(round.number(), round.tries(), round.epoch(), round.rotation()));
    }

    private static LaneState read(Row row) {
        Lane lane = new Lane(row.text(), row.text());
        boolean behind = row.flag();
        boolean awaiting = row.flag();
        long head = row.number();
        LaneState state = new LaneState(
                lane,
                head,
                row.number(),
                row.text(),
                behind,
                awaiting,
                row.number(),
                row.deadline(),
                row.deadline(),
                lease(row),
                detour(row));
        if (head != 0 && state.next() != head && state.detour() == null) {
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

    private static @Nullable Detour detour(Row row) {
        Long from = row.numberOrNull();
        return from == null
                ? null
                : new Detour(
                        from,
                        row.number(),
                        row.number(),
                        row.deadline(),
                        new Detour.Spell(row.instantOrNull(), row.flag(), row.flag()),
                        new Detour.Round(row.integer(), row.integer(), row.number(), row.number()));
    }
}
