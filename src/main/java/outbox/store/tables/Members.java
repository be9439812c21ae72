package outbox.store.tables;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.store.sqlite.Row;

/** The bodies that go out together in one request. */
public final class Members {
    /**
     * One operation's share of a request.
     *
     * @param expiresAt null for never
     */
    public record Member(
            long id,
            Body body,
            long checksum,
            boolean json,
            @Nullable Instant expiresAt) {
        public static Member of(Operation operation) {
            return new Member(
                    operation.id(),
                    operation.content().bodyOrEmpty(),
                    operation.checksum().body(),
                    operation.json(),
                    null);
        }

        public boolean isIntact() {
            return body.matches(checksum);
        }
    }

    /** What moves as one: an operation, or the whole batch that it is in. It takes {@link #unit} as ?1 to ?6. */
    static final String UNIT = "kind = ?1 AND grp = ?2 AND parked = ?3 AND id BETWEEN ?4 AND ?5 AND batch IS ?6";

    /** Takes the kind's ttl as ?7. */
    private static final String SELECT = """
            id, body_length, body_file, body, body_checksum, json, iif(ttl_waived, NULL, enqueued_at + coalesce(ttl, ?7))
            FROM operation INDEXED BY in_lane
            """;

    private final Transaction transaction;

    Members(Transaction transaction) {
        this.transaction = transaction;
    }

    /** Offers those of the stored batch that {@code head} is in, in order, until {@code take} declines one. */
    public void offerBatch(Operation head, @Nullable Duration kindTtl, Predicate<Member> take) {
        transaction.sql.each(
                "SELECT " + SELECT + "WHERE " + UNIT + " ORDER BY id",
                row -> take.test(read(row)),
                unit(head),
                kindTtl);
    }

    /**
     * Offers the operations that could join {@code head} in a new batch, in order, until {@code take} declines one. One
     * that has been tried under its own key must stay under that key.
     *
     * @param strict stop before the lane's next parked operation
     */
    public void offerAfter(Operation head, @Nullable Duration kindTtl, boolean strict, Predicate<Member> take) {
        Content content = head.content();
        long parked = strict ? transaction.operations().firstParked(head.lane(), head.id()) : 0;
        transaction.sql.each(
                "SELECT (method, url, headers, options) = (?5, ?6, ?8, ?9) AND batch IS NULL AND attempts = 0"
                        + " AND failures = 0 AND unanswered_at IS NULL, " + SELECT
                        + "WHERE kind = ?1 AND grp = ?2 AND parked = 0 AND id > ?3 AND id < ?4 AND delivered = 0 ORDER BY id",
                row -> row.flag() && take.test(read(row)),
                List.of(head.lane(), head.id(), parked == 0 ? Long.MAX_VALUE : parked, content.method(), content.url()),
                kindTtl,
                content.headers().text(),
                content.options().text());
    }

    /** How many stored batches are pending or in flight. */
    public long waitingBatches() {
        return transaction.sql.number(
                "SELECT count(*) FROM batch CROSS JOIN operation o USING (id) WHERE NOT parked AND NOT delivered");
    }

    /** Of all the bodies in the operation's batch. */
    public long bytes(Operation member) {
        return transaction.sql.number(
                "SELECT sum(body_length) FROM operation INDEXED BY in_lane WHERE " + UNIT, unit(member));
    }

    static List<@Nullable Object> unit(Operation operation) {
        Batch batch = operation.batch();
        boolean parked = operation.state() == State.PARKED;
        return batch == null
                ? Arrays.asList(operation.lane(), parked, operation.id(), operation.id(), null)
                : Arrays.asList(operation.lane(), parked, batch.id(), batch.lastId(), batch.id());
    }

    private Member read(Row row) {
        long id = row.number();
        Body body = requireNonNullElse(new OperationReader(transaction).body(row), Body.EMPTY);
        return new Member(id, body, row.number(), row.flag(), row.instantOrNull());
    }
}
