package outbox.follow;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.intake.LinePlace;

/**
 * How far one file has been read.
 *
 * @param pattern the one that led to the file
 * @param file as it was last seen
 * @param fingerprint of the bytes before {@code place}; see {@link FileBytes#fingerprint}. While there are none, it is
 *     zero or a {@link FileBytes#glimpse}.
 * @param finished nothing came after {@code place} when the file was last seen
 * @param missingSince null while the file is there
 */
record Bookmark(
        long id,
        String pattern,
        Role role,
        Sighting file,
        LinePlace place,
        long fingerprint,
        boolean finished,
        @Nullable Instant missingSince) {
    enum Role {
        /** The pattern names the file, and its last line waits for a line end. */
        LIVE,
        /** It has been rotated, and is still read, since its writer may not have noticed. */
        ROTATED,
        /** All of it is also in a file that is being read, as between logrotate's copy and its truncate. */
        COPY,
        /** It was rotated before the first look, and could not be opened then. It is never read. */
        OLD
    }

    static Bookmark atStart(long id, String pattern, Role role, Sighting file) {
        return new Bookmark(id, pattern, role, file, LinePlace.START, 0, role == Role.OLD || file.size() == 0, null);
    }

    long position() {
        return place.offset();
    }

    /** Its file was empty when it was last seen, so no bytes tell that file from another. */
    boolean fitsAnyFile() {
        return position() == 0 && fingerprint == 0;
    }

    /** How many of its file's first bytes it knows without having read any; zero once it has read some. */
    long glimpsed() {
        return position() == 0 ? fingerprint >>> 32 : 0;
    }

    boolean isMissing() {
        return missingSince != null;
    }

    boolean hasMoreToRead() {
        return !finished && (role == Role.LIVE || role == Role.ROTATED);
    }

    Bookmark foundIn(Sighting now, Role newRole, String currentPattern) {
        boolean isAtEnd = now.isCompressed() ? finished && now.hasSizeAndTimeOf(file) : position() >= now.size();
        return new Bookmark(id, currentPattern, newRole, now, place, fingerprint, isAtEnd, null);
    }

    Bookmark movedTo(LinePlace reached, long newFingerprint, boolean isAtEnd) {
        return new Bookmark(id, pattern, role, file, reached, newFingerprint, isAtEnd, null);
    }

    Bookmark missing(Role newRole, Instant since) {
        return new Bookmark(id, pattern, newRole, file, place, fingerprint, finished, since);
    }

    /** The next look judges the file by its bytes, even if its size and time are the same. */
    Bookmark inDoubt() {
        Sighting timeless = new Sighting(file.path(), file.family(), file.inode(), file.size(), Long.MIN_VALUE);
        return new Bookmark(id, pattern, role, timeless, place, fingerprint, finished, missingSince);
    }
}
