package outbox.store.files;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** An empty file whose time says when something was last done. Setting it writes nothing to the database. */
public record TimeFile(Folder folder, String name) {
    /** Null if it was never set. */
    public @Nullable Instant time() {
        long millis = folder.resolve(name).toFile().lastModified();
        return millis == 0 ? null : Instant.ofEpochMilli(millis);
    }

    /** A time far ahead comes from a clock that was wrong, and must not count as recent until it is reached. */
    public boolean isWithin(Duration span, Instant now) {
        Instant time = time();
        return time != null && Duration.between(time, now).abs().compareTo(span) < 0;
    }

    /** Where that fails, as it may on a full disk, the thing only seems not to have been done. */
    public void set(Instant now) {
        try {
            try {
                touch(now);
            } catch (FileSystemException anothersFile) {
                // Only a file's owner may set its time, but the store's owner may replace it.
                folder.delete(name);
                touch(now);
            }
        } catch (IOException e) {
            // The next call tries again.
        }
    }

    public void clear() {
        try {
            folder.delete(name);
        } catch (IOException e) {
            // The next call tries again.
        }
    }

    private void touch(Instant now) throws IOException {
        folder.open(name).close();
        Files.getFileAttributeView(folder.resolve(name), BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                .setTimes(FileTime.from(now), null, null);
    }
}
