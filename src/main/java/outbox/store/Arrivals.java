package outbox.store;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.DeliveryState;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** The changes that intake makes. One that has added anything must {@link #end}. */
public final class Arrivals {
    /** A pending operation outside any stored batch, which a rule of its owner's may remove. */
    public record Removable(long id, long bytes) {}

    private static final Duration SESSION_IDLE = Duration.ofMinutes(30);

    private final Transaction transaction;
    private final Sql sql;
    private final Set<Lane> touched = new LinkedHashSet<>();
    private long lastId = -1;

    Arrivals(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    public long nextId() {
        if (lastId < 0) {
            lastId = transaction.switches().lastId();
        }
        return lastId + 1;
    }

    /** Stores {@code operation}, whose id must be {@link #nextId}. */
    public void add(Operation operation) {
        lastId = operation.id();
        Content content = operation.content();
        Body body = content.body();
        sql.update(
                """
                INSERT OR FAIL INTO operation (id, key, kind, grp, origin, state, method, url, headers,
                    body_length, body, checksum, json, enqueued_at, ttl)
                VALUES (?, ?, ?, ?, ?, 'pending', ?, ?, ?, ?, ?, ?, ?, ?, ?)
                """,
                lastId,
                operation.key(),
                operation.lane().kind(),
                operation.lane().group(),
                operation.origin(),
                content.method(),
                content.url(),
                content.headers().text(),
                body == null ? null : body.length(),
                transaction.chunks().put(lastId, body),
                operation.checksum(),
                operation.json(),
                operation.enqueuedAt(),
                operation.expiry().ttl());
        transaction.kinds().added(operation.lane().kind(), content.bodyOrEmpty().length());
        touched.add(operation.lane());
        if (operation.delivery().hasBegun()) {
            transaction
                    .transitions()
                    .move(
                            operation.in(null).with(State.PENDING, DeliveryState.NONE),
                            operation.state(),
                            operation.delivery());
        }
        Batch batch = operation.batch();
        if (batch != null || operation.expiry().waived()) {
            sql.update(
                    "UPDATE operation SET batch_key = ?, batch_size = ?, batch_frame = ?, ttl_waived = ? WHERE id = ?",
                    batch == null ? null : batch.key(),
                    batch == null ? null : batch.size(),
                    batch == null ? null : batch.frame().text(),
                    operation.expiry().waived(),
                    lastId);
        }
    }

    /** What {@code --replace} would remove. */
    public List<Removable> replaceable(Lane lane, Content content) {
        return sql.list(
                """
                SELECT id, body_length FROM operation INDEXED BY waiting_in_lane
                WHERE kind = ? AND grp = ? AND parked_reason IS NULL AND state = 'pending' AND batch_key IS NULL
                    AND method = ? AND url = ?
                """,
                row -> new Removable(row.number(), row.number()),
                lane.kind(),
                lane.group(),
                content.method(),
                content.url());
    }

    /** Offers what {@code drop-oldest} may remove, oldest first, until {@code more} returns false. */
    public void offerOldest(String kind, Predicate<Removable> more) {
        sql.each("""
                SELECT id, body_length FROM operation INDEXED BY waiting_in_kind
                WHERE kind = ? AND parked_reason IS NULL AND state = 'pending' AND batch_key IS NULL ORDER BY id
                """, row -> more.test(new Removable(row.number(), row.number())), kind);
    }

    public void remove(Removable removable) {
        Operation operation = transaction.operations().require(removable.id(), State.PENDING);
        transaction.transitions().delete(operation);
        touched.add(operation.lane());
    }

    /** Minted on first use. */
    public String device(RandomGenerator random) {
        sql.update("UPDATE store SET device = ? WHERE device IS NULL", Keys.random(random));
        return sql.first("SELECT device FROM store", Row::text).orElseThrow();
    }

    /** The current session, which this call keeps alive. */
    public String session(Instant now, RandomGenerator random) {
        sql.update(
                "UPDATE store SET session = iif(abs(?1 - session_used_at) < ?2, session, ?3), session_used_at = ?1",
                now,
                SESSION_IDLE,
                Keys.random(random));
        return sql.first("SELECT session FROM store", Row::text).orElseThrow();
    }

    /**
     * Brings the lanes and the last id up to date.
     *
     * @param refusedBytes the room that was needed and missing, or zero
     */
    public void end(long refusedBytes) {
        for (Lane lane : touched) {
            transaction.lanes().refresh(lane);
        }
        // The row that a repeat found may be from a process killed before its sync, so there is always a change to
        // sync.
        sql.update(
                "UPDATE store SET last_id = ?, refused_bytes = ?, intakes = intakes + 1", nextId() - 1, refusedBytes);
    }
}
