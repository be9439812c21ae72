package outbox.store.tables;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.model.KindCounts;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Secrets;
import outbox.store.sqlite.Row;

/** The part of {@link Writer} that is about delivered operations: kept whole, sent again, or cut down to receipts. */
public final class Retention {
    /** A row that shrinks by more than this is stored anew, which lets SQLite merge the pages that it leaves empty. */
    private static final int REPACK_BYTES = 512;

    private final Transaction transaction;
    private final OperationRows rows;

    Retention(Transaction transaction) {
        this.transaction = transaction;
        rows = new OperationRows(transaction);
    }

    /** delivered → pending, for one that is still whole. A person has decided that it is not too late. */
    public Operation replay(Operation delivered) {
        OperationRows.Contents contents = rows.contents(delivered, false);
        rows.setAll(delivered, "(receipt, kept_until, reply_to, ttl_waived) = (NULL, NULL, NULL, 1)");
        transaction
                .kinds()
                .add(delivered.lane().kind(), KindCounts.of(State.PENDING, contents.count(), contents.bytes()));
        Operation pending = delivered.with(State.PENDING, delivered.delivery().replayed());
        rows.setProgress(pending, pending.delivery(), null);
        Operation linked = transaction.chains().relink(pending);
        transaction.writer().rejoin(linked);
        if (linked.awaits()) {
            transaction.chains().adopt(linked.id());
        }
        return transaction.operations().find(linked.id()).orElseThrow();
    }

    /** Turns one that was kept whole into a receipt. Returns how many that was. */
    public int release(Operation kept) {
        OperationRows.Contents contents = rows.contents(kept, true);
        strip(kept, contents);
        return contents.count();
    }

    /**
     * Turns about {@code most} of those kept whole into receipts: with a time, only what is due by then. Says whether
     * it did.
     */
    public boolean releaseKept(@Nullable Instant due, int most) {
        String query = "SELECT id FROM operation INDEXED BY kept WHERE kept_until <= ? ORDER BY kept_until LIMIT 1";
        int released = 0;
        for (long id;
                released < most
                        && (id = transaction.sql.number(query, due == null ? Long.MAX_VALUE : due.toEpochMilli()))
                                != 0; ) {
            released += Math.max(1, release(transaction.operations().require(id, State.DELIVERED)));
        }
        return released > 0;
    }

    /** The rows stay as receipts, less their bodies and secrets. */
    void strip(Operation unit, OperationRows.Contents contents) {
        Content content = unit.content();
        rows.setAll(
                unit,
                (contents.bytes() > (long) contents.count() * REPACK_BYTES ? "id = id, " : "")
                        + "(receipt, url, headers, checksum) = (?7, ?8, ?9, ?10),"
                        + " (options, checkpoint, kept_until, body_length, body_file, body) = ('', NULL, NULL, NULL, NULL, NULL)",
                transaction.receipts().next(contents.count()),
                Secrets.maskUrl(content.url()),
                content.headers().names().text(),
                Receipts.fingerprint(unit));
    }

    /** When the first of those that are kept whole is due to become a receipt. */
    public Optional<Instant> nextRelease() {
        String query =
                "SELECT kept_until FROM operation INDEXED BY kept WHERE kept_until NOT NULL ORDER BY kept_until LIMIT 1";
        return transaction.sql.first(query, Row::instant);
    }

    /** Whether any delivered operation is still whole. */
    public boolean keepsAny() {
        return nextRelease().isPresent();
    }

    /** The last write to the operation's URL in its lane that is delivered and still whole; zero for none. */
    public long lastKeptWrite(Operation operation) {
        return transaction.sql.number("""
                SELECT max(id) FROM operation INDEXED BY kept_write WHERE kind = ? AND grp = ? AND url = ?
                    AND kept_until IS NOT NULL AND method IN ('PUT', 'PATCH', 'DELETE')
                """, operation.lane(), operation.content().url());
    }
}
