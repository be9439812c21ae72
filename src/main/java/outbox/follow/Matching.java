package outbox.follow;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import outbox.follow.Bookmark.Role;

/** Decides, for one look, which file each bookmark is in now, which files are new, and what has been lost. */
final class Matching {
    /**
     * @param bookmarks all that are kept
     * @param present the bookmarks whose files were found
     * @param gaps by file: what was lost of it
     * @param troubles by file: why it cannot be read
     * @param onlyGrew it is sure that no file has come, gone or been rotated
     */
    record Result(
            List<Bookmark> bookmarks,
            List<Bookmark> present,
            Map<Path, String> gaps,
            Map<Path, String> troubles,
            boolean onlyGrew) {}

    /** The more a bookmark has read or glimpsed, the less likely it is to fit another's file, so it chooses sooner. */
    private static final Comparator<Bookmark> SUREST_FIRST = Comparator.comparing(
                    (Bookmark bookmark) -> bookmark.role() == Role.COPY)
            .thenComparing(Bookmark::position, Comparator.reverseOrder())
            .thenComparing(Bookmark::fitsAnyFile)
            .thenComparing(Bookmark::role);

    private final Survey survey;
    private final Bookmarks.Stored stored;
    private final String pattern;
    private final Comparisons bytes = new Comparisons();
    private final Claims claims;
    private final Copies copies;
    private final Search search;
    private final Losses losses;

    /** The bookmarks that are kept although their files were not found. */
    private final List<Bookmark> absent = new ArrayList<>();

    private long lastId;
    private boolean onlyGrew = true;

    Matching(Survey survey, Bookmarks.Stored stored, String pattern, Instant now) {
        this.survey = survey;
        this.stored = stored;
        this.pattern = pattern;
        claims = new Claims(survey);
        copies = new Copies(survey, claims, bytes);
        search = new Search(survey, claims, copies, bytes);
        losses = new Losses(survey, now);
        lastId = stored.lastId();
    }

    Result run() {
        Packing packing = new Packing(claims, bytes);
        List<Sighting> cutShort = packing.cutShort(stored.all());
        cutShort.forEach(claims::take);
        List<Bookmark> changed = claimUnchanged();
        packing.inTheMaking().forEach(claims::take);

        changed.sort(SUREST_FIRST);
        changed.forEach(this::match);
        claims.free().toList().forEach(this::addNew);
        // Their lines are read from their .gz. Without bookmarks, the next look would take them for new files.
        cutShort.forEach(file -> keepAtEnd(newBookmark(Role.ROTATED, file)));

        copies.fitGlimpses();

        List<Bookmark> present = claims.placed().toList();
        List<Bookmark> all = Stream.concat(present.stream(), absent.stream()).toList();
        return new Result(all, present, losses.gaps(), bytes.troubles(), onlyGrew);
    }

    /** A file with the same inode, size and time need not be opened. Returns the other bookmarks. */
    private List<Bookmark> claimUnchanged() {
        Map<List<Long>, Sighting> files = new HashMap<>();
        claims.free().forEach(file -> files.put(List.of(file.inode(), file.size(), file.modified()), file));
        List<Bookmark> changed = new ArrayList<>();
        for (Bookmark bookmark : stored.all()) {
            Sighting was = bookmark.file();
            Sighting is = files.remove(List.of(was.inode(), was.size(), was.modified()));
            if (is == null) {
                changed.add(bookmark);
            } else {
                claim(bookmark, is);
            }
        }
        return changed;
    }

    private void match(Bookmark bookmark) {
        Path family = bookmark.file().family();
        if (survey.isBlindTo(bookmark.file().path()) || survey.isBlindTo(family)) {
            absent.add(bookmark);
            return;
        }
        if (copies.isSpent(bookmark)) {
            return;
        }
        Sighting file = search.fileOf(bookmark);
        if (file != null) {
            claim(bookmark, file);
        } else if (claims.free().anyMatch(other -> other.family().equals(family) && bytes.failedOn(other))) {
            // The bookmark may be in the file that cannot be read.
            absent.add(bookmark);
        } else if (survey.covers(family)) {
            onlyGrew &= bookmark.isMissing();
            losses.lose(bookmark).ifPresent(absent::add);
        } else if (Files.exists(bookmark.file().path())) {
            // The bookmark is of an earlier pattern, which may come back.
            absent.add(bookmark);
        }
    }

    private void claim(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        claims.take(file);
        copies.noteClaim(bookmark, file);
        onlyGrew &= hasAtMostGrown(bookmark, file);
        boolean staysUnread =
                bookmark.role() == Role.OLD || (bookmark.role() == Role.COPY && was.hasSizeAndTimeOf(file));
        if (staysUnread) {
            claims.place(bookmark.foundIn(file, bookmark.role(), pattern));
        } else if (bookmark.role() == Role.COPY && copies.isCopy(file)) {
            keepAtEnd(bookmark.foundIn(file, Role.COPY, pattern));
        } else {
            losses.noteIfShrunk(bookmark, file);
            Bookmark found = bookmark.foundIn(file, claims.isLive(file) ? Role.LIVE : Role.ROTATED, pattern);
            claims.place(file.equals(was) ? found : bytes.withGlimpse(found));
        }
    }

    private static boolean hasAtMostGrown(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        if (bookmark.isMissing() || !was.path().equals(file.path()) || was.inode() != file.inode()) {
            return false;
        }
        // A bookmark that has read nothing, or just a header, also fits its file after a copytruncate.
        return was.hasSizeAndTimeOf(file) || bookmark.position() >= FileBytes.SAMPLE;
    }

    private void addNew(Sighting file) {
        boolean isLive = claims.isLive(file);
        if (!isLive && !claims.isRotated(file)) {
            return;
        }
        // An empty file may be a copy that has only begun.
        boolean isCopy = !isLive && (file.size() == 0 || copies.isCopy(file));
        if (bytes.failedOn(file)) {
            return;
        }
        onlyGrew = false;
        if (isLive) {
            retireCopies(file.family());
            claims.place(bytes.withGlimpse(newBookmark(Role.LIVE, file)));
        } else if (isCopy) {
            keepAtEnd(newBookmark(Role.COPY, file));
        } else if (isFromBeforeTheStart(file)) {
            keepAtEnd(newBookmark(Role.ROTATED, file));
        } else {
            claims.place(bytes.withGlimpse(newBookmark(Role.ROTATED, file)));
        }
    }

    private Bookmark newBookmark(Role role, Sighting file) {
        lastId++;
        return Bookmark.atStart(lastId, pattern, role, file);
    }

    /** Copies from an earlier look are of the file that was live before, and their lines have been read there. */
    private void retireCopies(Path family) {
        for (Bookmark copy : copies.of(family)) {
            if (copy.id() <= stored.lastId() && copy.position() > 0) {
                claims.place(copy.foundIn(copy.file(), Role.ROTATED, pattern));
            }
        }
    }

    private boolean isFromBeforeTheStart(Sighting file) {
        return !stored.hasStarted()
                && stored.all().stream()
                        .noneMatch(bookmark -> bookmark.file().family().equals(file.family()));
    }

    private void keepAtEnd(Bookmark bookmark) {
        Bookmark atEnd = bytes.atEnd(bookmark);
        claims.place(atEnd != null ? atEnd : Bookmark.atStart(bookmark.id(), pattern, Role.OLD, bookmark.file()));
    }
}
