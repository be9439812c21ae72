package outbox.abort;

import java.util.List;
import outbox.model.Checkpoint;
import outbox.model.Checksum;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.Expiry;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Role;
import outbox.request.Content;
import outbox.request.Options;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;

/**
 * Stores an operation that tells the server of each upload that is given up. It waits for the link as any other does.
 */
public final class Aborts implements Feature {
    private static final String GROUP = "aborted uploads";

    private final Transaction transaction;

    public Aborts(Transaction transaction) {
        this.transaction = transaction;
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            // A damaged request may no longer name the right server.
            if (event instanceof Event.Abandoned abandoned && abandoned.upload().isHeadIntact()) {
                transaction.writer().add(abortOf(abandoned.upload(), abandoned.checkpoint()));
            }
        }
    }

    private Operation abortOf(Operation upload, Checkpoint checkpoint) {
        String key = "abort-" + upload.id() + "-" + upload.checksum().request();
        Lane lane = new Lane(upload.lane().kind(), GROUP);
        Content old = upload.content();
        Options options = old.options().with(Options.Name.STOP_UPLOAD, checkpoint.handle());
        Content content = new Content("ABORT", old.url(), old.headers(), options, null);
        return new Operation(
                transaction.meta().nextId(),
                key,
                lane,
                new Operation.Payload(content, upload.origin(), Checksum.of(key, lane, content), false),
                new Operation.Terms(Role.ABORT, upload.enqueuedAt(), new Expiry(null, true, null)),
                Operation.Standing.of(null, DeliveryState.NONE));
    }
}
