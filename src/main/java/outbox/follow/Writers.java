package outbox.follow;

import java.io.IOException;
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

    static boolean areDoneWith(Bookmark bookmark, Instant now) throws IOException {
        Sighting file = bookmark.file();
        if (bookmark.role() == Bookmark.Role.LIVE) {
            return false;
        }
        if (OpenForWriting.scan().writerOf(file.path()).isPresent()) {
            return false;
        }
        // Root owns "/", and sees every process. Others see only their own.
        if (Users.owns(file.path()) || Users.owns(Path.of("/"))) {
            return true;
        }
        Stat successor = Stat.of(file.family());
        boolean hasMovedOn = successor != null && successor.size() > 0;
        Instant written = Instant.EPOCH.plusNanos(file.modified());
        return hasMovedOn || Duration.between(written, now).abs().compareTo(LINGERS) > 0;
    }
}
