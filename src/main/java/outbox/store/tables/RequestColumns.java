package outbox.store.tables;

import java.io.InputStream;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.model.State;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.request.Options;
import outbox.store.sqlite.Row;

/**
 * Reads just enough of an operation's row to work out the columns that follow from its request. It needs no lane, batch
 * or body, so a migration and a salvage can use it on tables that are not whole yet.
 */
public final class RequestColumns {
    public static final String NAMES =
            "id, key, kind, grp, method, url, headers, options, body_length, origin, checksum - id, body_checksum, receipt";

    private RequestColumns() {}

    /** Its body has only a length, and its terms and progress are blank. */
    public static Operation read(Row row) {
        long id = row.number();
        String key = row.text();
        Lane lane = new Lane(row.text(), row.text());
        Content content = new Content(
                row.text(), row.text(), new Headers(row.text()), new Options(row.text()), unread(row.numberOrNull()));
        String origin = row.text();
        Checksum checksum = new Checksum(row.number(), row.number());
        Long receipt = row.numberOrNull();
        State state = receipt == null ? State.PENDING : State.DELIVERED;
        return new Operation(
                id,
                key,
                lane,
                new Operation.Payload(content, origin, checksum, false),
                new Operation.Terms(Role.USER, Instant.EPOCH, new Expiry(null, false, null)),
                new Operation.Standing(state, receipt != null && receipt > 0, null, DeliveryState.NONE));
    }

    /** For an operation that is whole: null unless it is delivered, and its request is as it was stored. */
    public static @Nullable Long addressOf(Operation whole) {
        return whole.state() == State.DELIVERED && whole.isHeadIntact() ? whole.address() : null;
    }

    private static @Nullable Body unread(@Nullable Long length) {
        return length == null ? null : new Unread(length);
    }

    private record Unread(long length) implements Body {
        @Override
        public InputStream open() {
            throw new IllegalStateException("only the body's length was read");
        }
    }
}
