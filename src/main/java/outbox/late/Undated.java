package outbox.late;

import org.jspecify.annotations.Nullable;
import outbox.body.Body;

/** What a body lacks: a timestamp in this precision, on so many lines. */
public record Undated(Precision precision, long lines) {
    /** Null if the body lacks no timestamp, or is not line protocol. This reads it through. */
    public static @Nullable Undated in(Body body, Precision precision) {
        long lines = LineProtocol.countUndated(body);
        return lines == 0 ? null : new Undated(precision, lines);
    }
}
