package outbox.late;

import java.time.Instant;

/** The unit of the timestamps in one request to InfluxDB. */
public enum Precision {
    NANOSECONDS(1),
    MICROSECONDS(1_000),
    MILLISECONDS(1_000_000),
    SECONDS(1_000_000_000),
    MINUTES(60_000_000_000L),
    HOURS(3_600_000_000_000L);

    private static final long NANOS_IN_MILLI = 1_000_000;

    private final long nanos;

    Precision(long nanos) {
        this.nanos = nanos;
    }

    /**
     * The timestamp of an operation that was stored at {@code time}.
     *
     * <p>InfluxDB keeps one point for each series and timestamp, and a commit stores thousands of operations at one
     * time. So where the unit is finer than the clock's millisecond, the operations of a commit are one unit apart.
     * They begin at the last digits of the first id, which also keeps two commits in one millisecond apart.
     *
     * @param firstId that of the first operation that the commit dates
     */
    long timestamp(Instant time, long firstId, long id) {
        if (isCoarse()) {
            return time.toEpochMilli() / (nanos / NANOS_IN_MILLI);
        }
        long inMilli = NANOS_IN_MILLI / nanos;
        return time.toEpochMilli() * inMilli + firstId % inMilli + (id - firstId);
    }

    /** Whether all operations of a commit get the same timestamp. */
    public boolean isCoarse() {
        return nanos >= NANOS_IN_MILLI;
    }
}
