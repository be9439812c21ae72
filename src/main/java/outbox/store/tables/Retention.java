package outbox.store.tables;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.model.Operation;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Secrets;
import outbox.store.sqlite.Row;

/** The part of {@link Writer} that is about delivered operations: kept whole, or cut down to receipts. */
public final class Retention {
    /** A row that shrinks by more than this is stored anew, which lets SQLite merge the pages that it leaves empty. */
    private static final int REPACK_BYTES = 512;

    private final Transaction transaction;
    private final OperationRows rows;

    Retention(Transaction transaction) {
        this.transaction = transaction;
        rows = new OperationRows(transaction);
    }

    /** Turns one that was kept whole into a receipt. Returns how many that was. */
    public int release(Operation kept) {
        OperationRows.Contents contents = rows.contents(kept, true);
        rows.strip(kept, receipt(kept, contents, kept.address()));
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

    /**
     * Cuts the records of about {@code most} undelivered operations and batches down to what their spares held room
     * for. Says whether any had more.
     */
    public boolean cutRecords(int most) {
        // Setting the id stores the row anew, which lets SQLite merge the pages that it leaves empty.
        String cut = " SET id = id, (reply, history, last_error) = (NULL, '', substr(last_error, 1, ?)) WHERE id IN ";
        String operations =
                "(SELECT id FROM operation INDEXED BY detailed WHERE receipt IS NULL AND history <> '' LIMIT ?)";
        String batches = "(SELECT id FROM batch b WHERE history <> '' AND last_error NOT NULL LIMIT ?)";
        return transaction.sql.update("UPDATE operation" + cut + operations, Spare.ERROR_BYTES, most) > 0
                || transaction.sql.update("UPDATE batch" + cut + batches, Spare.ERROR_BYTES, most) > 0;
    }

    /**
     * What is left of the unit's request, without its body and secrets. It takes the next place in the order of
     * delivery.
     */
    OperationRows.Receipt receipt(Operation unit, OperationRows.Contents contents, long address) {
        Content content = unit.content();
        return new OperationRows.Receipt(
                transaction.receipts().next(contents.count()),
                Secrets.maskUrl(content.url()),
                content.headers().names().text(),
                address,
                contents.bytes() > (long) contents.count() * REPACK_BYTES);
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
}
