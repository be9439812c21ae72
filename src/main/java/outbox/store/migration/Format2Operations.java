package outbox.store.migration;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Checksum;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Options;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.RequestColumns;

/** Moves the operations of format 2 into format 3, and works out the columns that format 3 adds. */
final class Format2Operations {
    /** The line among its options that marked a notice, and also an abort. */
    private static final String NOTICE = "notice=\n";

    private static final String GROUP_OF_ABORTS = "aborted uploads";

    /** Bounds the memory that {@link #learnAddresses} takes. */
    private static final int MOST_ADDRESSES = 10_000;

    private static final String SAME = """
            id, key, first_key, kind, grp, origin, parked_reason, receipt, kept_until, batch, superseded, enqueued_at,
            ttl, ttl_waived, ttl_restarted_at, reply_to, sender, followed, method, url, headers, json, body_checksum,
            body_length, body_file, body, attempts, last_attempt_at, last_status, last_error, unanswered_at,
            risk_accepted, history, failures, checkpoint, reply, reply_head
            """;

    private static final String INSERT =
            "REPLACE INTO main.operation (role, awaits, target, address, options, checksum, " + SAME + ")"
                    + " SELECT ?, ?, ?, ?, ?, ?, " + SAME + " FROM old.operation WHERE id = ?";

    private final Mover mover;
    private final Sql sql;

    /** From an address as format 2 computed it to the same in format 3. */
    private final Map<Long, Long> addresses = new HashMap<>();

    Format2Operations(Mover mover) {
        this.mover = mover;
        sql = mover.sql;
    }

    /**
     * Format 3 leaves more out of an address, and a receipt has too little left to compute it anew. But it matters most
     * for the head of a lane, whose refusal is taken for an outage only if its address has worked. A head is whole, so
     * it gives both checksums.
     */
    void learnAddresses() {
        String heads = "SELECT " + RequestColumns.NAMES
                + " FROM old.operation WHERE id IN (SELECT head FROM old.lane LIMIT ?)";
        sql.each(
                heads,
                row -> {
                    Operation head = RequestColumns.read(row);
                    if (head.isHeadIntact()) {
                        addresses.put(oldAddress(head), head.address());
                    }
                    return true;
                },
                MOST_ADDRESSES);
    }

    void translateLastAddresses() {
        for (long old : sql.list("SELECT last_address FROM main.kind", Row::number)) {
            if (addresses.containsKey(old)) {
                sql.update("UPDATE main.kind SET last_address = ? WHERE last_address = ?", addresses.get(old), old);
            }
        }
    }

    void moveAll() throws IOException {
        String size = "coalesce(length(body), 0) + length(url) + length(headers) + length(options)"
                + " + coalesce(length(reply), 0)";
        mover.move(new Mover.Table("operation", "id", size), slice -> {
            for (Operation old : slice.list("SELECT " + RequestColumns.NAMES + " FROM slice", RequestColumns::read)) {
                if (old.isReceipt()) {
                    copyReceipt(old);
                } else {
                    copyWhole(old);
                }
            }
        });
    }

    private void copyWhole(Operation old) {
        Content content = old.content();
        String options =
                ("\n" + content.options().text()).replace("\n" + NOTICE, "\n").substring(1);
        Operation now = old.rewritten(
                old.key(), content.with(new Options(options)), old.checksum().body(), old.json());
        Role role = null;
        if (isAbort(old)) {
            role = Role.ABORT;
        } else if (!options.equals(content.options().text())) {
            role = Role.NOTICE;
        }
        sql.update(
                INSERT,
                role,
                now.awaits(),
                now.target(),
                RequestColumns.addressOf(now),
                options,
                now.checksum().request() + now.id(),
                now.id());
    }

    /** A receipt has no options, so that of a notice cannot be told from a user's. */
    private void copyReceipt(Operation old) {
        sql.update(
                INSERT, isAbort(old) ? Role.ABORT : null, false, old.target(), addressOfReceipt(old), "", 0, old.id());
    }

    /** A user may send the method ABORT too. */
    private static boolean isAbort(Operation old) {
        if (!old.content().method().equals("ABORT")) {
            return false;
        }
        return old.isReceipt()
                ? old.lane().group().equals(GROUP_OF_ABORTS)
                : old.content().options().has(Options.Name.STOP_UPLOAD);
    }

    /** Null where the old one is of no use. Such a receipt is then compared by its method, URL and headers' names. */
    private @Nullable Long addressOfReceipt(Operation receipt) {
        // It is in the column of the checksum, without the id that a checksum has added. One from format 1 has zero.
        long old = receipt.checksum().request() + receipt.id();
        if (addresses.containsKey(old)) {
            return addresses.get(old);
        }
        String method = receipt.content().method();
        boolean computedOtherwise = method.equals("GET") || method.equals("PUT");
        return old == 0 || computedOtherwise ? null : old;
    }

    private static long oldAddress(Operation operation) {
        Content content = operation.content();
        Content where = content.at(content.url(), content.headers().without(Header.CONTENT_TYPE))
                .withBody(null);
        return Checksum.of("", new Lane(operation.lane().kind(), ""), where, 0).request();
    }
}
