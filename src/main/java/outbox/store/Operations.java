package outbox.store;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.model.Batch;
import outbox.model.BatchFormat;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Filter;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Failure;
import outbox.util.Labels;

/** Finds and lists operations. */
public final class Operations {
    /** Why one operation is parked. */
    public record Cause(long id, Reason reason, @Nullable Integer status, String error) {}

    private static final String COLUMNS = """
            SELECT id, key, kind, grp, origin, state, method, url, headers, body_length, body, checksum, json,
                enqueued_at, ttl, ttl_waived, ttl_restarted_at, batch_key, batch_size, batch_frame, attempts,
                parked_reason, last_attempt_at, last_status, last_error, unanswered_at,
                risk_accepted, superseded, history
            """;

    /** Receipts in the shape of operations. */
    private static final String RECEIPTS = """
            FROM (SELECT sequence, id, key, kind, grp, '' origin, 'delivered' state, method, url, headers,
                NULL body_length, NULL body, checksum, 0 json, enqueued_at, NULL ttl, 0 ttl_waived,
                NULL ttl_restarted_at, batch_key, 0 batch_size, 'lines::' batch_frame, attempts, NULL parked_reason,
                delivered_at last_attempt_at, status last_status, NULL last_error, NULL unanswered_at, 0 risk_accepted,
                0 superseded, history FROM receipt)
            """;

    private static final String PARKED = "FROM operation INDEXED BY parked WHERE parked_reason IS NOT NULL AND ";
    private static final String PAGE = " AND id > ?8 ORDER BY id LIMIT ?9";

    private final Transaction transaction;
    private final Sql sql;

    Operations(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** One that is not delivered yet. */
    public Optional<Operation> unfinished(long id) {
        return sql.first(COLUMNS + "FROM operation WHERE id = ?", this::read, id);
    }

    /** In any state, for as long as its receipt is kept. */
    public Optional<Operation> find(long id) {
        return unfinished(id)
                .or(() -> sql.first(COLUMNS + RECEIPTS + "WHERE id = ? ORDER BY sequence DESC", this::read, id));
    }

    /** One that a lane points at, and that must therefore be there. */
    public Operation require(long id, State state) {
        Operation operation = unfinished(id).orElse(null);
        if (operation == null || operation.state() != state) {
            throw new SqlError("a lane and its operations disagree");
        }
        return operation;
    }

    public Optional<Operation> firstOf(Batch batch) {
        return sql.first(COLUMNS + "FROM operation WHERE batch_key = ? ORDER BY id", this::read, batch.key());
    }

    /** Those that have or had this key, or went in a batch with it. */
    public List<Operation> withKey(String key) {
        SortedSet<Long> ids = new TreeSet<>(sql.list("""
                SELECT operation_id FROM known_key WHERE key = ?1
                UNION SELECT id FROM operation WHERE batch_key = ?1
                UNION SELECT id FROM operation WHERE id = ?2 AND key = ?1
                UNION SELECT id FROM receipt WHERE key = ?1 OR batch_key = ?1
                """, Row::number, key, Keys.idIn(key)));
        return ids.stream().flatMap(id -> find(id).stream()).toList();
    }

    /** The next {@code limit} matches, by id. Pages keep a listing's memory and its transactions small. */
    public List<Operation> page(Filter filter, long afterId, int limit) {
        @Nullable Object[] arguments = filter.arguments(afterId, limit);
        List<Operation> page = new ArrayList<>();
        if (!Collections.disjoint(filter.states(), Filter.UNFINISHED)) {
            boolean onlyParked = filter.reason() != null || filter.states().equals(Set.of(State.PARKED));
            page.addAll(sql.list(
                    COLUMNS + (onlyParked ? PARKED : "FROM operation NOT INDEXED WHERE ") + Filter.MATCHES + PAGE,
                    this::read,
                    arguments));
        }
        if (filter.states().contains(State.DELIVERED)) {
            page.addAll(sql.list(COLUMNS + RECEIPTS + "WHERE " + Filter.MATCHES + PAGE, this::read, arguments));
            page.sort(Comparator.comparingLong(Operation::id));
        }
        return page.subList(0, Math.min(limit, page.size()));
    }

    /** The kind's oldest operation that is pending or in flight. */
    public Optional<Instant> oldestWaiting(String kind) {
        return sql.first("""
                SELECT enqueued_at FROM operation INDEXED BY waiting_in_kind
                WHERE kind = ? AND parked_reason IS NULL ORDER BY id LIMIT 1
                """, Row::instant, kind);
    }

    /** How many of the kind wait with an id above {@code afterId}, counting no further than {@code most}. */
    public long waitingAfter(String kind, long afterId, int most) {
        return sql.number("""
                SELECT count(*) FROM (SELECT 1 FROM operation INDEXED BY waiting_in_kind
                    WHERE kind = ? AND parked_reason IS NULL AND id > ? LIMIT ?)
                """, kind, afterId, most);
    }

    /** The start of the last reply. */
    public byte[] reply(Operation operation) {
        String query = operation.state() == State.DELIVERED
                ? "SELECT reply FROM receipt WHERE id = ? ORDER BY sequence DESC"
                : "SELECT reply FROM operation WHERE id = ?";
        return sql.first(query, Row::bytes, operation.id()).orElse(new byte[0]);
    }

    /** Shows each parked match to {@code visitor}. */
    public void eachCause(Filter filter, Consumer<Cause> visitor) {
        sql.each(
                "SELECT id, parked_reason, last_status, last_error " + PARKED + Filter.MATCHES,
                row -> {
                    visitor.accept(new Cause(
                            row.number(), constant(Reason.values(), row.text()), row.integerOrNull(), row.text()));
                    return true;
                },
                filter.arguments());
    }

    private Operation read(Row row) {
        long id = row.number();
        return new Operation(
                id,
                row.text(),
                new Lane(row.text(), row.text()),
                row.text(),
                constant(State.values(), row.text()),
                new Content(
                        row.text(),
                        row.text(),
                        new Headers(row.text()),
                        transaction.chunks().read(id, row)),
                row.number(),
                row.flag(),
                row.instant(),
                new Expiry(row.durationOrNull(), row.flag(), row.instantOrNull()),
                batch(row.textOrNull(), row.integer(), row.textOrNull()),
                new DeliveryState(
                        row.integer(),
                        reason(row.textOrNull()),
                        row.instantOrNull(),
                        row.integerOrNull(),
                        row.textOrNull(),
                        row.instantOrNull(),
                        row.flag(),
                        row.flag(),
                        row.text()));
    }

    private static @Nullable Batch batch(@Nullable String key, int size, @Nullable String frame) {
        try {
            return key == null ? null : new Batch(key, size, BatchFormat.parse(String.valueOf(frame)));
        } catch (Failure e) {
            throw new SqlError(e.sentence());
        }
    }

    private static @Nullable Reason reason(@Nullable String label) {
        return label == null ? null : constant(Reason.values(), label);
    }

    private static <E extends Enum<E>> E constant(E[] constants, String label) {
        try {
            return Labels.parse(constants, label);
        } catch (Failure e) {
            throw new SqlError("a row holds an impossible state");
        }
    }
}
