package outbox.spool;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What the file system says of a name, without following a link.
 *
 * @param modified in microseconds; likewise {@code changed}, which is its ctime
 * @param isLinked it has another name too
 */
record FileState(boolean isFile, boolean isFolder, boolean isLinked, long size, long modified, long changed) {
    static FileState of(Path path) throws IOException {
        Map<String, Object> all = Files.readAttributes(
                path, "unix:isRegularFile,isDirectory,nlink,size,lastModifiedTime,ctime", LinkOption.NOFOLLOW_LINKS);
        return new FileState(
                Boolean.TRUE.equals(all.get("isRegularFile")),
                Boolean.TRUE.equals(all.get("isDirectory")),
                (Integer) requireNonNull(all.get("nlink")) > 1,
                (Long) requireNonNull(all.get("size")),
                micros((FileTime) requireNonNull(all.get("lastModifiedTime"))),
                micros((FileTime) requireNonNull(all.get("ctime"))));
    }

    static long micros(FileTime time) {
        return time.to(TimeUnit.MICROSECONDS);
    }
}
