package outbox.util;

import java.time.Duration;

/** Bounds on input, on what is kept of a reply, and on waiting. */
public final class Limits {
    /** Also of a body that is batched or stamped, since that is read through while the store is locked. */
    public static final int LINE_BYTES = 64 << 20;

    public static final int HEADER_BYTES = 64 << 10;
    public static final int URL_CHARS = 64 << 10;
    public static final int NAME_CHARS = 255;
    public static final int JSON_DEPTH = 1000;
    public static final int REPLY_BYTES = 1 << 20;

    /** Of a reply that is wanted whole, as for {@code on_reply}. It is held in memory until its commit. */
    public static final int WHOLE_REPLY_BYTES = 16 << 20;

    public static final int KEPT_REPLY_BYTES = 4 << 10;

    /** For any lock that another process holds. */
    public static final Duration LOCK_WAIT = Duration.ofSeconds(30);

    private Limits() {}

    public static Failure headersTooLarge() {
        return new Failure(Failure.Type.TOO_LARGE, "the headers are over the limit of 64 KiB");
    }

    public static Failure urlTooLong() {
        return new Failure(Failure.Type.TOO_LARGE, "the URL is over the limit of 64 KiB");
    }

    public static Failure lineTooLong() {
        return new Failure(
                Failure.Type.TOO_LARGE, "a line, or a body that is batched or stamped, is over the limit of 64 MiB");
    }

    /** {@code whose} is the store, or a kind. */
    public static Failure pastMaxSize(String whose, long maxSize) {
        return new Failure(
                Failure.Type.FULL,
                "the body is larger than all of " + whose + " may be (max_size is " + Sizes.format(maxSize)
                        + "), so it was not stored");
    }
}
