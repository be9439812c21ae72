package outbox.follow;

import java.nio.file.Path;

/**
 * A file as one look saw it. It has no device number, since a reboot may change that.
 *
 * @param family the path that it had before any rotation, which all its generations share
 * @param modified in nanoseconds since 1970
 */
record Sighting(Path path, Path family, long inode, long size, long modified) {
    static Sighting of(Path path, Path family, Stat stat) {
        return new Sighting(path, family, stat.inode(), stat.size(), stat.modified());
    }

    boolean isCompressed() {
        return Compression.isCompressed(path);
    }

    boolean hasSizeAndTimeOf(Sighting other) {
        return size == other.size && modified == other.modified;
    }

    Path unpackedPath() {
        return isCompressed() ? Path.of(Compression.strip(path.toString())) : path;
    }
}
