package outbox.model;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.request.Content;

/**
 * A stored request, or the receipt of one.
 *
 * @param checksum of the body as it was stored
 * @param json the body was checked to be JSON
 */
public record Operation(
        long id,
        String key,
        Lane lane,
        String origin,
        State state,
        Content content,
        long checksum,
        boolean json,
        Instant enqueuedAt,
        Expiry expiry,
        @Nullable Batch batch,
        DeliveryState delivery) {

    public Destination destination() {
        return new Destination(lane.kind(), origin);
    }

    /** The key that the server sees. */
    public String sentKey() {
        return batch == null ? key : batch.key();
    }

    /** How many operations move when this one does. */
    public int unitSize() {
        return batch == null ? 1 : batch.size();
    }

    public Operation with(State next, DeliveryState further) {
        return new Operation(id, key, lane, origin, next, content, checksum, json, enqueuedAt, expiry, batch, further);
    }

    public Operation in(@Nullable Batch other) {
        return new Operation(
                id, key, lane, origin, state, content, checksum, json, enqueuedAt, expiry, other, delivery);
    }
}
