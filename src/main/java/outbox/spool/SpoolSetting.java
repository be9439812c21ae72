package outbox.spool;

import java.nio.file.Path;
import java.time.Duration;

/**
 * What a kind's {@code spool} says.
 *
 * @param settle for how long a file must not have changed
 */
record SpoolSetting(Path path, Duration settle, NameTemplate as) {
    /** Longer than a camera or a network share pauses within one file. */
    static final Duration USUAL_SETTLE = Duration.ofSeconds(30);
}
