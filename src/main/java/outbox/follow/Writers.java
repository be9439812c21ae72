package outbox.follow;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import outbox.store.files.OpenForWriting;
import outbox.util.Users;

/** Whether a file's last line may still get its end. */
final class Writers {
    /** For how long a writer that cannot be seen may keep to a file that was renamed. */
    private static final Duration LINGERS = Duration.ofMinutes(5);

    private Writers() {}

    /** Whether the file has been rotated, or its logger has gone on to a file with a later date. */
    static boolean haveLeft(Bookmark bookmark, Survey survey) {
        return bookmark.role() != Bookmark.Role.LIVE || DatedNames.hasSuccessor(bookmark.file(), survey.live());
    }

    /**
     * Whether it is a rotated file whose writer holds the live one, as when copytruncate meets a writer that buffers.
     */
    static boolean mayHaveBeenCut(Sighting file) throws IOException {
        try {
            return !file.path().equals(file.family())
                    && Stat.of(file.family()) != null
                    && OpenForWriting.scan().writerOf(file.family()).isPresent();
        } catch (NoSuchFileException rotatedMeanwhile) {
            throw new Moved();
        }
    }

    /** Whether no more will be written to a file that its writers {@link #haveLeft}. */
    static boolean areDoneWith(Sighting file, Instant now) throws IOException {
        try {
            if (OpenForWriting.scan().writerOf(file.path()).isPresent()) {
                return false;
            }
            // Root owns "/", and sees every process. Others see only their own.
            if (Users.owns(file.path()) || Users.owns(Path.of("/"))) {
                return true;
            }
        } catch (NoSuchFileException rotatedMeanwhile) {
            throw new Moved();
        }
        Stat successor = Stat.of(file.family());
        boolean hasMovedOn = !file.path().equals(file.family()) && successor != null && successor.size() > 0;
        Instant written = Instant.EPOCH.plusNanos(file.modified());
        return hasMovedOn || Duration.between(written, now).abs().compareTo(LINGERS) > 0;
    }
}
