package outbox.follow;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.intake.LinePlace;

/** The questions that a look asks of files' bytes. A file that cannot be read answers no, and is remembered. */
final class Comparisons {
    private final Map<Path, String> troubles = new TreeMap<>();

    /** By path: why it could not be read. */
    Map<Path, String> troubles() {
        return troubles;
    }

    boolean failedOn(Sighting file) {
        return troubles.containsKey(file.path());
    }

    /** Whether the bytes that the bookmark has passed are in the file. */
    boolean holds(Sighting file, Bookmark bookmark) {
        if (bookmark.fitsAnyFile()) {
            return true;
        }
        if (!file.isCompressed() && file.size() < bookmark.position()) {
            return false;
        }
        try (FileBytes bytes = FileBytes.open(file)) {
            return bytes.holds(bookmark);
        } catch (IOException e) {
            troubles.put(file.path(), Inspection.cannotRead(e));
            return false;
        }
    }

    /** Whether the file has been written to since it was sighted, and no longer holds the bookmark. */
    boolean wasRewritten(Sighting file, Bookmark bookmark) {
        try {
            Stat now = Stat.of(file.path());
            return now != null && now.modified() != file.modified() && !holds(file, bookmark);
        } catch (IOException reportedByTheNextSurvey) {
            return false;
        }
    }

    @Nullable
    Sighting firstThatHolds(Bookmark bookmark, Stream<Sighting> files) {
        return files.filter(file -> holds(file, bookmark)).findFirst().orElse(null);
    }

    boolean beginsWithAllOf(Sighting original, Sighting copy) {
        try {
            return isStartOf(copy, original);
        } catch (IOException e) {
            troubles.put(copy.path(), Inspection.cannotRead(e));
            return false;
        }
    }

    /** Whether {@code packed} is being made from {@code plain}, which is then about to be deleted. */
    boolean isBeingPacked(Sighting plain, Sighting packed) {
        try {
            return isStartOf(packed, plain);
        } catch (IOException unfinished) {
            return true;
        }
    }

    /** NULs at the end of {@code plain} do not count, since a power cut leaves them in place of data. */
    boolean hasAllTheDataOf(Sighting packed, Sighting plain) {
        try (FileBytes whole = FileBytes.open(packed);
                FileBytes part = FileBytes.open(plain)) {
            return whole.beginsLike(part, part.lengthWithoutLastZeros());
        } catch (IOException reportedWhenItIsRead) {
            return false;
        }
    }

    /** A file may have to wait for room before any of it is read. Without this, any other could pass for it. */
    Bookmark withGlimpse(Bookmark bookmark) {
        if (bookmark.position() > 0 || !bookmark.hasMoreToRead()) {
            return bookmark;
        }
        try (FileBytes bytes = FileBytes.open(bookmark.file())) {
            return bookmark.movedTo(bookmark.place(), bytes.glimpse(FileBytes.SAMPLE), false);
        } catch (IOException reportedWhenItIsRead) {
            return bookmark;
        }
    }

    /** For a bookmark that has read nothing: the same with a glimpse of {@code copy}, if its own file fits that. */
    Bookmark withGlimpseOf(Sighting copy, Bookmark bookmark) {
        try (FileBytes bytes = FileBytes.open(copy)) {
            Bookmark shorter = bookmark.movedTo(bookmark.place(), bytes.glimpse(FileBytes.SAMPLE), false);
            return holds(bookmark.file(), shorter) ? shorter : bookmark;
        } catch (IOException reportedWhenItIsRead) {
            return bookmark;
        }
    }

    /** The bookmark at the end of its file; null if that cannot be read. */
    @Nullable
    Bookmark atEnd(Bookmark bookmark) {
        try (FileBytes bytes = FileBytes.open(bookmark.file())) {
            long length = bytes.length();
            long fingerprint = bytes.fingerprint(length).orElseThrow(Moved::new);
            return bookmark.movedTo(LinePlace.unread(length), fingerprint, true);
        } catch (IOException e) {
            return null;
        }
    }

    private static boolean isStartOf(Sighting part, Sighting whole) throws IOException {
        try (FileBytes wholeBytes = FileBytes.open(whole);
                FileBytes partBytes = FileBytes.open(part)) {
            return wholeBytes.beginsWithAllOf(partBytes);
        }
    }
}
