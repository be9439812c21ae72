package outbox.follow;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.follow.Bookmark.Role;

/**
 * Tells the copies that logrotate's {@code copy} and {@code copytruncate} make from generations of their own, in one
 * look. A copy is not read while its original has its lines.
 */
final class Copies {
    /** A file, and the bookmark that has claimed it. */
    private record Original(Sighting file, Bookmark bookmark) {}

    private final Survey survey;
    private final Claims claims;
    private final Comparisons bytes;

    /** By family: the file that was being read, if it is still there to be copied from. */
    private final Map<Path, Original> originals = new HashMap<>();

    /** The rotated files that a live file's bookmark has moved to. */
    private final List<Sighting> takenOver = new ArrayList<>();

    Copies(Survey survey, Claims claims, Comparisons bytes) {
        this.survey = survey;
        this.claims = claims;
        this.bytes = bytes;
    }

    void noteClaim(Bookmark bookmark, Sighting file) {
        if (!claims.isRotated(file) && bookmark.file().inode() == file.inode()) {
            originals.put(file.family(), new Original(file, bookmark));
        }
        if (claims.isRotated(file) && bookmark.role() == Role.LIVE) {
            takenOver.add(file);
        }
    }

    boolean isCopy(Sighting file) {
        Original original = originals.get(file.family());
        if (original != null) {
            return isCopyOf(original, file);
        }
        // The live file is new too. An earlier generation with the same lines would be older than it.
        return survey.live().stream()
                .filter(other -> other.path().equals(file.family()) && other.modified() < file.modified())
                .anyMatch(other -> !file.isCompressed() && bytes.beginsWithAllOf(other, file));
    }

    /** Whether it is the bookmark of a copy that the original's bookmark has moved to. */
    boolean isSpent(Bookmark bookmark) {
        return bookmark.role() == Role.COPY && bytes.firstThatHolds(bookmark, takenOver.stream()) != null;
    }

    /** A copy shows more of a live file than was read, so it tells that file from a new one with the same header. */
    boolean hasLostWhatWasCopied(Bookmark bookmark, Sighting file) {
        if (bookmark.role() != Role.LIVE || !claims.isLive(file)) {
            return false;
        }
        return of(file.family()).stream()
                .anyMatch(copy -> copy.position() > bookmark.position() && !bytes.holds(file, copy));
    }

    /**
     * For a bookmark whose file has been cut since it was copied: returns the longest copy that holds what was read,
     * and drops that copy's own bookmark. Null if there is none.
     */
    @Nullable
    Sighting handOverTo(Bookmark bookmark) {
        List<Bookmark> longestFirst = of(bookmark.file().family()).stream()
                .sorted(Comparator.comparing(Bookmark::position).reversed())
                .toList();
        for (Bookmark copy : longestFirst) {
            if (bytes.holds(copy.file(), bookmark)) {
                claims.drop(copy);
                return copy.file();
            }
        }
        return null;
    }

    /**
     * A live file that waits unread may have grown since it was copied. Its glimpse must not go beyond the copy, or the
     * copy would not be recognised once the file is cut.
     */
    void fitGlimpses() {
        Map<Path, Bookmark> longest = new HashMap<>();
        claims.placed()
                .filter(bookmark -> bookmark.role() == Role.COPY && bookmark.position() > 0)
                .sorted(Comparator.comparing(Bookmark::position))
                .forEach(copy -> longest.put(copy.file().family(), copy));
        for (Bookmark bookmark : claims.placed().toList()) {
            Bookmark copy = longest.get(bookmark.file().family());
            if (bookmark.role() == Role.LIVE && copy != null && copy.position() < bookmark.glimpsed()) {
                claims.place(bytes.withGlimpseOf(copy.file(), bookmark));
            }
        }
    }

    /** The bookmarks of a family's copies. */
    List<Bookmark> of(Path family) {
        return claims.placed()
                .filter(bookmark ->
                        bookmark.role() == Role.COPY && bookmark.file().family().equals(family))
                .toList();
    }

    /** An original that was cut after the survey may have grown again, so its size need not show the cut. */
    private boolean isCopyOf(Original original, Sighting file) {
        if (bytes.beginsWithAllOf(original.file, file)) {
            return true;
        }
        if (bytes.wasRewritten(original.file, original.bookmark)) {
            throw new Moved();
        }
        return false;
    }
}
