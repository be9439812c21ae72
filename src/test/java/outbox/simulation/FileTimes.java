package outbox.simulation;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;

/**
 * Dates the changes to real files by the simulated clock. The file system's own times would depend on the machine's
 * speed, and a seed would not replay.
 */
final class FileTimes {
    private final SimulatedClock clock;
    private Instant latest = Instant.EPOCH;
    private long changes;

    FileTimes(SimulatedClock clock) {
        this.clock = clock;
    }

    /** Each change gets a time of its own, just before the clock's, even while the clock stands still. */
    void touch(Path path) throws IOException {
        Instant time = clock.now().minusMillis(10).plus(++changes, ChronoUnit.MICROS);
        Files.setLastModifiedTime(path, FileTime.from(time));
        latest = Collections.max(List.of(latest, time));
    }

    /**
     * A copy is never dated before its original, even if the clock was set back in between. outbox could not tell it
     * from an earlier generation with the same lines, and would read both.
     */
    void touchCopy(Path copy, Path original) throws IOException {
        touch(copy);
        FileTime earliest =
                FileTime.from(Files.getLastModifiedTime(original).toInstant().plusNanos(1000));
        if (Files.getLastModifiedTime(copy).compareTo(earliest) < 0) {
            Files.setLastModifiedTime(copy, earliest);
        }
    }

    /** For a name that has come or gone. */
    void touchFolderOf(Path path) throws IOException {
        touch(requireNonNull(path.getParent()));
    }

    /** It is in the future if the clock was set back. */
    Instant latest() {
        return latest;
    }
}
