package outbox.follow;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.follow.Bookmark.Role;

/** Finds the file that a bookmark is in now, when no file has the inode, size and time that the bookmark last saw. */
final class Search {
    private final Survey survey;
    private final Claims claims;
    private final Copies copies;
    private final Comparisons bytes;

    Search(Survey survey, Claims claims, Copies copies, Comparisons bytes) {
        this.survey = survey;
        this.claims = claims;
        this.copies = copies;
        this.bytes = bytes;
    }

    /** Null if no file holds what the bookmark has read. */
    @Nullable
    Sighting fileOf(Bookmark bookmark) {
        Sighting file = findLikeliest(bookmark);
        if (file != null && copies.hasLostWhatWasCopied(bookmark, file)) {
            return requireNonNullElse(copies.handOverTo(bookmark), file);
        }
        return file;
    }

    private @Nullable Sighting findLikeliest(Bookmark bookmark) {
        Sighting was = bookmark.file();
        if (bookmark.role() == Role.OLD || (bookmark.isMissing() && bookmark.role() != Role.LIVE)) {
            return bytes.firstThatHolds(bookmark, claims.free().filter(was::hasSizeAndTimeOf));
        }
        Sighting sameInode = bytes.firstThatHolds(
                bookmark, claims.free().filter(file -> file.inode() == was.inode() && mayBeIn(bookmark, file)));
        // A new file may have the old inode and the old first lines, so a rotated file that fits comes first.
        Stream<Sighting> generations = claims.free()
                .filter(file -> claims.isRotated(file) && file.family().equals(was.family()))
                .filter(file -> mayBeIn(bookmark, file) && !isMereCopy(file, sameInode, was));
        Sighting generation = bytes.firstThatHolds(bookmark, generations);
        if (generation != null) {
            return generation;
        }
        if (sameInode != null) {
            return sameInode;
        }
        return bookmark.role() == Role.LIVE || !bookmark.finished() ? findElsewhere(bookmark) : findAtItsPath(bookmark);
    }

    /**
     * The file may have been compressed, or have another inode: FAT gives one at each mount, and an editor at each
     * save.
     */
    private @Nullable Sighting findAtItsPath(Bookmark bookmark) {
        Path path = bookmark.file().unpackedPath();
        return bytes.firstThatHolds(
                bookmark, claims.free().filter(file -> file.unpackedPath().equals(path) && mayBeIn(bookmark, file)));
    }

    private @Nullable Sighting findElsewhere(Bookmark bookmark) {
        Sighting was = bookmark.file();
        Sighting found = findAtItsPath(bookmark);
        if (found != null || bookmark.isMissing() || !survey.covers(was.family())) {
            return found;
        }
        found = copies.handOverTo(bookmark);
        if (found != null) {
            return found;
        }
        // With a pattern such as *.log, app.1.log is a live name.
        Stream<Sighting> liveNames =
                survey.hasLiveFileAt(was.path()) ? claims.free().filter(claims::isLive) : Stream.empty();
        Stream<Sighting> others = Stream.concat(liveNames, survey.strangers(was.family()).stream());
        return bytes.firstThatHolds(bookmark, others.filter(file -> isLikely(bookmark, file)));
    }

    private boolean mayBeIn(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        if (was.isCompressed() && bookmark.role() != Role.LIVE) {
            return file.isCompressed() && file.size() == was.size();
        }
        if (!claims.isLive(file)) {
            return true;
        }
        if (bookmark.isMissing()) {
            return !isRewritten(was, file);
        }
        // A rotated file is seldom renamed back, but its inode is often given to a new file.
        return bookmark.role() == Role.LIVE || bookmark.position() >= FileBytes.SAMPLE;
    }

    private boolean isMereCopy(Sighting file, @Nullable Sighting original, Sighting originalBefore) {
        return original != null
                && !claims.isRotated(original)
                && !isRewritten(originalBefore, original)
                && bytes.beginsWithAllOf(original, file);
    }

    /** The file was written to, and yet has not grown. */
    private static boolean isRewritten(Sighting before, Sighting after) {
        return before.size() == after.size() && before.modified() != after.modified();
    }

    /** For a file whose name does not say that it is of the family. Reading another program's file would do harm. */
    private boolean isLikely(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        String stem = was.family().getFileName().toString().replaceFirst("(?<=.)\\..*", "");
        boolean isAkin = file.path().getFileName().toString().startsWith(stem);
        boolean hasItsInode = file.inode() == was.inode();
        if (claims.placed().anyMatch(other -> other.file().path().equals(file.path()))) {
            return false;
        }
        if (bookmark.position() == 0) {
            return isAkin && hasItsInode;
        }
        return hasItsInode || (isAkin && file.modified() >= was.modified());
    }
}
