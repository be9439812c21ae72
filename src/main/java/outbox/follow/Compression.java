package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import outbox.body.Codings;

/** What the end of a file's name says of its bytes. */
final class Compression {
    /** By ending, as {@link Codings} names them. */
    private static final Map<String, String> READABLE = Map.of(".gz", "gzip", ".zst", "zstd");

    private static final Set<String> UNREADABLE = Set.of(".xz", ".bz2", ".lz4", ".lzma", ".lzo", ".zip", ".Z");

    private Compression() {}

    static boolean isCompressed(Path file) {
        return isKnown(endingOf(file.toString()));
    }

    static boolean isReadable(Path file) {
        return !UNREADABLE.contains(endingOf(file.toString()));
    }

    static String strip(String name) {
        String ending = endingOf(name);
        return isKnown(ending) ? name.substring(0, name.length() - ending.length()) : name;
    }

    static InputStream undo(InputStream in, Path file) throws IOException {
        return Codings.decode(in, requireNonNull(READABLE.get(endingOf(file.toString()))));
    }

    private static boolean isKnown(String ending) {
        return READABLE.containsKey(ending) || UNREADABLE.contains(ending);
    }

    private static String endingOf(String name) {
        int dot = name.lastIndexOf('.');
        return dot < 0 ? "" : name.substring(dot);
    }
}
