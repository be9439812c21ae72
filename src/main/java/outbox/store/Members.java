package outbox.store;

import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Batch;
import outbox.model.Operation;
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
                    operation.id(), operation.content().bodyOrEmpty(), operation.checksum(), operation.json(), null);
        }

        /** Whether the body is all there, and as it was stored. */
        public boolean isIntact() {
            try {
                return body.checksum() == checksum;
            } catch (UncheckedIOException missingChunk) {
                return false;
            }
        }
    }

    /** Takes the kind's ttl as ?1. */
    private static final String COLUMNS =
            "id, body_length, body, checksum, json, iif(ttl_waived, NULL, enqueued_at + coalesce(ttl, ?1))";

    private final Transaction transaction;

    Members(Transaction transaction) {
        this.transaction = transaction;
    }

    public List<Long> ids(Batch batch) {
        return transaction.sql.list(
                "SELECT id FROM operation WHERE batch_key = ? ORDER BY id", Row::number, batch.key());
    }

    /** Of a stored batch, in order. */
    public List<Member> of(Batch batch, @Nullable Duration kindTtl) {
        return transaction.sql.list(
                "SELECT " + COLUMNS + " FROM operation INDEXED BY in_batch WHERE batch_key = ?2 ORDER BY id",
                this::read,
                kindTtl,
                batch.key());
    }

    /**
     * Offers the operations that could join {@code head} in a new batch, in order, until {@code take} declines one. One
     * that has spent an attempt under its own key must stay under that key.
     *
     * @param strict stop before the lane's next parked operation
     */
    public void offerAfter(Operation head, @Nullable Duration kindTtl, boolean strict, Predicate<Member> take) {
        Content content = head.content();
        long parked = strict ? transaction.lanes().firstParked(head.lane()) : 0;
        transaction.sql.each(
                "SELECT method = ?2 AND url = ?3 AND headers = ?4 AND batch_key IS NULL AND"
                        + " attempts = 0 AND unanswered_at IS NULL, "
                        + COLUMNS + """
                 FROM operation INDEXED BY waiting_in_lane
                WHERE kind = ?5 AND grp = ?6 AND parked_reason IS NULL AND id > ?7 AND id < ?8 ORDER BY id
                """,
                row -> row.flag() && take.test(read(row)),
                kindTtl,
                content.method(),
                content.url(),
                content.headers().text(),
                head.lane().kind(),
                head.lane().group(),
                head.id(),
                parked == 0 ? Long.MAX_VALUE : parked);
    }

    private Member read(Row row) {
        long id = row.number();
        return new Member(
                id,
                requireNonNullElse(transaction.chunks().read(id, row), Body.EMPTY),
                row.number(),
                row.flag(),
                row.instantOrNull());
    }
}
