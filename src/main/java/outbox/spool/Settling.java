package outbox.spool;

import java.time.Duration;

/**
 * For how long a file that has just been found must be watched, and stay as it is. Times are in milliseconds.
 *
 * @param isResident the runner stays, so it can watch a file for all of {@code settle}
 */
record Settling(long settle, boolean isResident) {
    /**
     * A file that seems old is still watched for this long. Its time may mislead: a copy may set it early, a share has
     * a clock of its own, and ours may have jumped.
     */
    static final long GLANCE = 500;

    /**
     * A time this far ahead is from before the clock was set back, and not from a share whose clock is a little off.
     */
    private static final long SET_BACK = Duration.ofHours(1).toMillis();

    /**
     * @param modified the file's time, which a program may set
     * @param changed when the file system last saw it change, which a program cannot set
     */
    long watchFor(long modified, long changed, long now) {
        long last = modified <= now ? modified : changed;
        if (last <= now) {
            return Math.max(glance(), settle - (now - last));
        }
        // A run that ends cannot watch for long, and must not leave the file for years.
        return !isResident && last - now > SET_BACK ? glance() : settle;
    }

    private long glance() {
        return Math.min(settle, GLANCE);
    }
}
