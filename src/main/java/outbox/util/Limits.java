package outbox.util;

import java.time.Duration;

/** Bounds on input, on what is kept of a reply, and on waiting. */
public final class Limits {
    public static final int BODY_BYTES = 64 << 20;
    public static final int HEADER_BYTES = 64 << 10;
    public static final int URL_CHARS = 64 << 10;
    public static final int NAME_CHARS = 255;
    public static final int JSON_DEPTH = 1000;
    public static final int REPLY_BYTES = 1 << 20;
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

    public static Failure bodyTooLarge() {
        return new Failure(Failure.Type.TOO_LARGE, "the body is over the limit of 64 MiB");
    }
}
