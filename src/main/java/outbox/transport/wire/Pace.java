package outbox.transport.wire;

/** A limit on bytes a second, which any number of calls may share. */
public final class Pace {
    /** So much of a late start is made up for, since every sleep overruns a little. */
    private static final long SLACK_NANOS = 20_000_000;

    final long bytesPerSecond;
    private long freeAt = System.nanoTime();

    public Pace(long bytesPerSecond) {
        this.bytesPerSecond = bytesPerSecond;
    }

    /** Returns the {@link System#nanoTime} at which they have had their time. */
    synchronized long take(int bytes) {
        long earliest = System.nanoTime() - SLACK_NANOS;
        freeAt = (earliest - freeAt > 0 ? earliest : freeAt) + bytes * 1_000_000_000L / bytesPerSecond;
        return freeAt;
    }
}
