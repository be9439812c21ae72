package outbox.spool;

import java.io.IOException;
import java.nio.file.Path;

/** Whether two folders share files, also by way of links. Neither need exist yet. */
final class Overlap {
    private Overlap() {}

    static boolean between(Path one, Path other) {
        Path first = real(one.toAbsolutePath());
        Path second = real(other.toAbsolutePath());
        return first.startsWith(second) || second.startsWith(first);
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException notThereYet) {
            Path parent = path.getParent();
            return parent == null
                    ? path
                    : real(parent).resolve(path.getFileName()).normalize();
        }
    }
}
