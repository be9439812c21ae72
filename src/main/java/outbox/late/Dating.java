package outbox.late;

import java.time.Instant;
import outbox.body.Body;

/** Gives the operations of one commit their timestamps. All lines of one operation get the same, as from InfluxDB. */
public final class Dating {
    /** The start of 2262, in which InfluxDB's time runs out. */
    private static final Instant LATEST = Instant.ofEpochSecond(9_214_646_400L);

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
}
