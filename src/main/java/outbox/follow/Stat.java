package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the file system says of a file, through any symbolic link.
 *
 * @param modified in nanoseconds since 1970
 */
record Stat(long device, long inode, int mode, long size, long modified) {
    private static final int TYPE = 0xf000;
    private static final int REGULAR = 0x8000;
    private static final int FOLDER = 0x4000;

    /** Null if nothing is there. */
    static @Nullable Stat of(Path path) throws IOException {
        try {
            Map<String, Object> all = Files.readAttributes(path, "unix:dev,ino,mode,size,lastModifiedTime");
            return new Stat(
                    (Long) requireNonNull(all.get("dev")),
                    (Long) requireNonNull(all.get("ino")),
                    (Integer) requireNonNull(all.get("mode")),
                    (Long) requireNonNull(all.get("size")),
                    ((FileTime) requireNonNull(all.get("lastModifiedTime"))).to(TimeUnit.NANOSECONDS));
        } catch (NoSuchFileException e) {
            return null;
        }
    }

    boolean isRegular() {
        return (mode & TYPE) == REGULAR;
    }

    boolean isFolder() {
        return (mode & TYPE) == FOLDER;
    }

    /** The same for all links to one file. */
    List<Long> identity() {
        return List.of(device, inode);
    }
}
