package outbox.spool;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.model.Event;

/** One folder of a spool, as it was last listed. */
final class Listing {
    /** FAT's times have steps of two seconds, so a second change within that may leave a folder's time as it was. */
    private static final long COARSEST_TIME = 2_000;

    /** Some shares never change a folder's time. */
    private static final long LIST_ANYWAY = Duration.ofMinutes(1).toMillis();

    final Path path;
    final KnownFiles files = new KnownFiles();
    final Map<String, Listing> folders = new HashMap<>();

    /** Why the folder, or a name in it, could not be used. */
    final List<Event.Fault> faults = new ArrayList<>();

    boolean isForgotten;

    private String version = "";
    private long versionSince;
    private long listedAt;

    Listing(Path path) {
        this.path = path;
    }

    /** Whether it may have other names than it had. This costs one stat. */
    boolean needsListing(long uptime) throws IOException {
        BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
        if (!now.isDirectory()) {
            throw new IOException("it is not a folder");
        }
        String current = now.fileKey() + " " + FileState.micros(now.lastModifiedTime());
        if (!current.equals(version)) {
            version = current;
            versionSince = uptime;
            return true;
        }
        return listedAt - versionSince <= COARSEST_TIME || uptime - listedAt >= LIST_ANYWAY;
    }

    void noteListed(long uptime) {
        listedAt = uptime;
    }

    /** Mending a folder's mode does not change its time. */
    void listAgain() {
        version = "";
    }
}
