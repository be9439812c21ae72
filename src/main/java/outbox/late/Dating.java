package outbox.late;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Event;
import outbox.model.Operation;

/** Gives the operations of one commit their timestamps. All lines of one operation get the same, as from InfluxDB. */
public final class Dating {
    /** What keeps readings apart that a coarse precision gives the same time. */
    public static final String CURE = "Drop `precision` from the URL, or have the logger write the time in each line.";

    /** The start of 2262, in which InfluxDB's time runs out. */
    private static final Instant LATEST = Instant.ofEpochSecond(9_214_646_400L);

    /** By kind and URL, the readings that have the time of this commit. */
    private final Map<List<String>, Readings> stored = new HashMap<>();

    private long firstId;

    /** The body as the operation {@code id} is to store it. Ids must come in their order. */
    public Body date(Body body, Undated undated, Instant enqueuedAt, long id) {
        if (Age.isFromUnsetClock(enqueuedAt) || enqueuedAt.isAfter(LATEST)) {
            return body;
        }
        if (firstId == 0) {
            firstId = id;
        }
        return DatedBody.of(body, undated.lines(), undated.precision().timestamp(enqueuedAt, firstId, id));
    }

    /**
     * For an operation that has been stored: adds an event if its timestamp makes InfluxDB overwrite a reading. Times
     * that were made up to differ would be wrong by whole units, and would collide with those of the next commit.
     */
    public void noteStored(Operation operation, @Nullable Undated undated, List<Event> events) {
        boolean wasDated = firstId != 0;
        if (undated == null || !wasDated) {
            return;
        }
        String kind = operation.lane().kind();
        if (undated.hasRepeat()) {
            events.add(new Event.SameTime(kind, operation.id(), "Have the logger write the time in each line."));
        } else if (undated.precision().isCoarse() && readingsLike(operation).addAll(undated.readings())) {
            events.add(new Event.SameTime(kind, operation.id(), CURE));
        }
    }

    private Readings readingsLike(Operation operation) {
        List<String> address =
                List.of(operation.lane().kind(), operation.content().url());
        return stored.computeIfAbsent(address, any -> new Readings());
    }
}
