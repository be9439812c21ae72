package outbox.late;

import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;

/**
 * What a body lacks: a timestamp in this precision, on so many lines.
 *
 * @param readings the {@link Readings} of those lines
 * @param hasRepeat two of those lines hold the same field of the same series
 */
public record Undated(Precision precision, long lines, List<Long> readings, boolean hasRepeat) {
    /** Null if the body lacks no timestamp, or is not line protocol. This reads it through. */
    public static @Nullable Undated in(Body body, Precision precision) {
        Readings readings = new Readings();
        long lines = LineProtocol.countUndated(body, readings);
        return lines == 0 ? null : new Undated(precision, lines, readings.distinct(), readings.hasRepeat());
    }
}
