package outbox.store.tables;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.model.ErrorGroup;
import outbox.model.Filter;
import outbox.model.Keys;
import outbox.model.KindCounts;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** Finds and lists operations. */
public final class Operations {
    /** Why one operation is parked. */
    public record Cause(long id, Reason reason, @Nullable Integer status, String error) {
        public ErrorGroup group() {
            return ErrorGroup.of(reason, status, error);
        }
    }

    private static final String SELECT = OperationReader.SELECT;
    private static final String WHERE = " LEFT JOIN batch b ON b.id = batch WHERE ";
    private static final String BY_ID = SELECT + WHERE + "o.id = ?";
    private static final String PARKED = "INDEXED BY parked" + WHERE + "parked = 1 AND ";
    private static final String WAITING = "parked = 0 AND delivered = 0 AND receipt IS NULL AND kind = ?";

    /** Must be spelt as in the index own. */
    static final String OWN = "role IS NOT NULL AND receipt IS NULL";

    private final Transaction transaction;
    private final Sql sql;
    private final OperationReader reader;

    Operations(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
        reader = new OperationReader(transaction);
    }

    /** In any state, for as long as its receipt is kept. */
    public Optional<Operation> find(long id) {
        return sql.first(BY_ID, reader::read, id);
    }

    /** One that a lane points at, and that must therefore be there. */
    public Operation require(long id, State state) {
        return find(id).filter(operation -> operation.state() == state)
                .orElseThrow(() -> new SqlError("a lane and its operations disagree"));
    }

    /** The one that a lane is about to send. */
    public Operation requireReady(long id) {
        Operation next = require(id, State.PENDING);
        if (next.awaits() && next.isHeadIntact()) {
            throw new SqlError("a follower is not marked as one");
        }
        return next;
    }

    /** The operation, or every member of its batch. */
    public List<Operation> unit(Operation operation) {
        return unit(operation, member -> member);
    }

    /** As {@link #unit(Operation)}, keeping only what {@code view} makes of each. */
    public <T> List<T> unit(Operation operation, Function<Operation, T> view) {
        String query =
                SELECT + "INDEXED BY in_lane" + WHERE + Members.UNIT.replace(" id ", " o.id ") + " ORDER BY o.id";
        return sql.list(query, row -> view.apply(reader.read(row)), Members.unit(operation));
    }

    /** The first member of the batch with this key that is not delivered yet. */
    public Optional<Operation> firstOfBatch(String key) {
        return sql.first(
                SELECT + WHERE + "o.id IN (SELECT id FROM batch WHERE key = ?) AND NOT delivered", reader::read, key);
    }

    /** Those that have or had this key, or went in a batch with it. */
    public List<Operation> withKey(String key) {
        return sql.list(SELECT + WHERE + """
                o.id IN (SELECT operation_id FROM known_key WHERE key = ?1
                    UNION SELECT id FROM operation WHERE id = ?2 AND key = ?1
                    UNION SELECT m.id FROM batch, operation m
                        WHERE batch.key = ?1 AND m.id BETWEEN batch.id AND batch.last AND m.batch = batch.id)
                ORDER BY o.id
                """, reader::read, key, Keys.idIn(key));
    }

    /** The next {@code limit} matches, by id. */
    public List<Operation> page(Filter filter, long afterId, int limit) {
        transaction.lanes().flush();
        boolean onlyParked = !filter.reasons().isEmpty()
                || !filter.search().errors().isEmpty()
                || filter.states().equals(Set.of(State.PARKED));
        FilterCondition condition = FilterCondition.of(filter);
        String query = SELECT + (onlyParked ? PARKED : "NOT INDEXED" + WHERE) + condition.sql()
                + " AND o.id > ? ORDER BY o.id";
        List<Operation> page = new ArrayList<>();
        Predicate<Row> each = row -> {
            Operation operation = reader.read(row);
            if (filter.search().takesErrorOf(operation)) {
                page.add(operation);
            }
            return page.size() < limit;
        };
        sql.each(query, each, condition.values(), afterId);
        for (int i = 0; i < page.size(); i++) {
            // Paging would otherwise go round for ever.
            if (page.get(i).id() <= (i == 0 ? afterId : page.get(i - 1).id())) {
                throw new SqlError("its rows are out of order");
            }
        }
        return page;
    }

    /** How many match, of a filter that names no group of errors. */
    public long count(Filter filter) {
        transaction.lanes().flush();
        FilterCondition condition = FilterCondition.of(filter);
        return sql.number("SELECT count(*) FROM operation o" + WHERE + condition.sql(), condition.values());
    }

    public boolean matches(Filter filter, long id) {
        transaction.lanes().flush();
        FilterCondition condition = FilterCondition.of(filter);
        String query = "SELECT count(*) FROM operation o" + WHERE + condition.sql() + " AND o.id = ?";
        return sql.number(query, condition.values(), id) != 0
                && find(id).filter(filter.search()::takesErrorOf).isPresent();
    }

    /** Shows each parked match to {@code visitor}. */
    public void eachCause(Filter filter, Consumer<Cause> visitor) {
        FilterCondition condition = FilterCondition.of(filter);
        String query = "SELECT o.id, parked_reason, " + OperationReader.progress("last_status, last_error")
                + " FROM operation o " + PARKED + condition.sql();
        Predicate<Row> each = row -> {
            Cause cause = new Cause(
                    row.number(), requireNonNull(row.constantOrNull(Reason.values())), row.integerOrNull(), row.text());
            if (filter.search().errors().isEmpty() || filter.search().takes(cause.group())) {
                visitor.accept(cause);
            }
            return true;
        };
        sql.each(query, each, condition.values());
    }

    /** The oldest undelivered operation of the kind and role above {@code afterId}, and not in {@code skippedBatch}. */
    public Optional<Operation> oldestAfter(
            long afterId, long skippedBatch, String kind, Role role, boolean withParked) {
        String first = " AND id > ?2 AND role IS ?3 AND batch IS NOT ?5 ORDER BY id LIMIT 1)";
        String query = "SELECT min(id) FROM (SELECT * FROM (SELECT id FROM operation INDEXED BY in_order WHERE "
                + WAITING + first
                + " UNION ALL SELECT * FROM (SELECT id FROM operation INDEXED BY parked WHERE ?4 AND parked = 1 AND kind = ?1"
                + first + ")";
        return find(sql.number(query, kind, afterId, role == Role.USER ? null : role, withParked, skippedBatch));
    }

    /** The oldest undelivered notice or report whose id is above {@code afterId}. */
    public Optional<Operation> noticeAfter(long afterId) {
        return find(sql.number(
                "SELECT min(id) FROM operation INDEXED BY own WHERE " + OWN
                        + " AND role IN ('notice', 'report') AND id > ?",
                afterId));
    }

    /** The undelivered reports, of any kind. */
    public List<Operation> reports() {
        String query = "SELECT id FROM operation INDEXED BY own WHERE " + OWN + " AND role = 'report'";
        return sql.list(query, Row::number).stream()
                .flatMap(id -> find(id).stream())
                .toList();
    }

    /** Of the kind's undelivered operations that outbox made itself, such as notices. */
    public KindCounts ownCounts(String kind) {
        String query = "SELECT sum(NOT parked), sum(parked), sum(body_length) FROM operation INDEXED BY own WHERE "
                + OWN + " AND role IN ('notice', 'report', 'abort') AND kind = ?";
        return sql.first(query, row -> new KindCounts(row.number(), row.number(), row.number(), 0, 0), kind)
                .orElseThrow();
    }

    public Optional<Instant> oldestWaiting(String kind) {
        return sql.first(
                "SELECT enqueued_at FROM operation INDEXED BY in_order WHERE " + WAITING + " ORDER BY id LIMIT 1",
                Row::instant,
                kind);
    }

    /** How many of the kind wait with an id above {@code afterId}, counting no further than {@code most}. */
    public long waitingAfter(String kind, long afterId, int most) {
        String query = "SELECT 1 FROM operation INDEXED BY in_order WHERE " + WAITING + " AND id > ? LIMIT ?";
        return sql.number("SELECT count(*) FROM (" + query + ")", kind, afterId, most);
    }

    /**
     * Shows the lane's waiting operations with this method and URL to {@code visitor}, until it returns false. With a
     * {@code sender}, only that one's.
     */
    public void eachWaitingLike(Lane lane, Content content, @Nullable String sender, Predicate<Operation> visitor) {
        long head = transaction.lanes().of(lane).head();
        String query = SELECT + "INDEXED BY in_lane" + WHERE
                + "kind = ? AND grp = ? AND parked = 0 AND o.id >= ? AND delivered = 0 AND method = ? AND url = ? AND (?6 IS NULL OR sender = ?6)";
        sql.each(
                query,
                row -> visitor.test(reader.read(row)),
                lane,
                head == 0 ? Long.MAX_VALUE : head,
                content.method(),
                content.url(),
                sender);
    }

    /**
     * The older operations and batches of its lane that wait for the same URL. There are some only while the lane is in
     * trouble.
     */
    public List<Operation> waitingBefore(Operation write) {
        long head = transaction.lanes().of(write.lane()).head();
        String query = SELECT + "INDEXED BY in_lane" + WHERE
                + "kind = ? AND grp = ? AND parked = 0 AND o.id >= ? AND o.id < ? AND delivered = 0 AND url = ? AND o.id = coalesce(batch, o.id)";
        return head >= write.id()
                ? List.of()
                : sql.list(
                        query,
                        reader::read,
                        write.lane(),
                        head,
                        write.id(),
                        write.content().url());
    }

    /** The lane's first parked operation with an id above {@code afterId}; zero for none. */
    public long firstParked(Lane lane, long afterId) {
        return sql.number("""
                SELECT id FROM operation INDEXED BY in_lane
                WHERE kind = ? AND grp = ? AND parked = 1 AND id > ? ORDER BY id LIMIT 1
                """, lane, afterId);
    }

    public long parkedAs(Reason reason) {
        return sql.number(
                "SELECT count(*) FROM operation INDEXED BY parked WHERE parked = 1 AND parked_reason = ?", reason);
    }

    /** The start of the last reply. */
    public byte[] reply(Operation operation) {
        String query = "SELECT " + OperationReader.progress("reply") + " FROM operation o" + WHERE + "o.id = ?";
        return sql.first(query, Row::bytes, operation.id()).orElse(new byte[0]);
    }
}
