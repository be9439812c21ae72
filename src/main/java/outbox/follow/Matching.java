package outbox.follow;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.follow.Bookmark.Role;

/** Decides, for one look, which file each bookmark is in now, which files are new, and what has been lost. */
final class Matching {
    /**
     * @param bookmarks all that are kept
     * @param present those whose files were found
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

    /** A file on a disk that was unplugged may come back. */
    private static final Duration KEEP_MISSING = Duration.ofDays(30);

    /** A file that is deleted this long after its last line was done with, as a file for each day is. */
    private static final Duration DONE_AFTER = Duration.ofDays(1);

    /** The more a bookmark has read, the less likely it is to fit another's file, so it chooses sooner. */
    private static final Comparator<Bookmark> SUREST_FIRST = Comparator.comparing(
                    (Bookmark bookmark) -> bookmark.role() == Role.COPY)
            .thenComparing(Bookmark::position, Comparator.reverseOrder())
            .thenComparing(Bookmark::role);

    private final Survey survey;
    private final Bookmarks.Stored stored;
    private final String pattern;
    private final Instant now;
    private final Comparisons bytes = new Comparisons();

    /** The files that no bookmark has claimed yet, with rotated ones first. */
    private final Set<Sighting> free = new LinkedHashSet<>();

    private final Set<Sighting> live = new HashSet<>();
    private final Set<Sighting> rotated = new HashSet<>();

    /** By family: the file that was being read, if it is still there to be copied from. */
    private final Map<Path, Sighting> originals = new HashMap<>();

    /** Rotated files that a live file's bookmark has moved to. If one was a copy, the copy's own bookmark is spent. */
    private final List<Sighting> takenOver = new ArrayList<>();

    /** The bookmarks that have a file, by id. */
    private final Map<Long, Bookmark> placed = new TreeMap<>();

    /** Those that are kept although their files were not found. */
    private final List<Bookmark> absent = new ArrayList<>();

    private final Map<Path, String> gaps = new TreeMap<>();
    private long lastId;
    private boolean onlyGrew = true;

    Matching(Survey survey, Bookmarks.Stored stored, String pattern, Instant now) {
        this.survey = survey;
        this.stored = stored;
        this.pattern = pattern;
        this.now = now;
        lastId = stored.lastId();
    }

    Result run() {
        live.addAll(survey.live());
        rotated.addAll(survey.rotated());
        free.addAll(survey.rotated());
        free.addAll(survey.renamed());
        free.addAll(survey.live());
        Map<Path, Sighting> byPath = new HashMap<>();
        free.forEach(file -> byPath.put(file.path(), file));
        List<Sighting> outdone = leaveOutThoseOutdoneByTheirPack(byPath);
        List<Bookmark> changed = claimUnchanged();
        leaveOutThoseBeingPacked(byPath);
        changed.sort(SUREST_FIRST);
        changed.forEach(this::search);
        List.copyOf(free).forEach(this::addNew);
        for (Sighting plain : outdone) {
            lastId++;
            keepAtEnd(Bookmark.atStart(lastId, pattern, Role.ROTATED, plain));
        }
        List<Bookmark> present = List.copyOf(placed.values());
        return new Result(
                Stream.concat(present.stream(), absent.stream()).toList(), present, gaps, bytes.troubles(), onlyGrew);
    }

    /** A file with the same inode, size and time need not be opened. Returns the other bookmarks. */
    private List<Bookmark> claimUnchanged() {
        Map<List<Long>, Sighting> files = new HashMap<>();
        free.forEach(file -> files.put(List.of(file.inode(), file.size(), file.modified()), file));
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

    private List<Sighting> leaveOutThoseOutdoneByTheirPack(Map<Path, Sighting> byPath) {
        List<Sighting> outdone = new ArrayList<>();
        for (Sighting packed : survey.rotated()) {
            Sighting plain = packed.isCompressed() ? byPath.get(packed.unpackedPath()) : null;
            if (plain != null
                    && rotated.contains(plain)
                    && stored.all().stream().map(Bookmark::file).noneMatch(packed::hasSizeAndTimeOf)
                    && !bytes.isBeingPacked(plain, packed)
                    && bytes.hasAllTheDataOf(packed, plain)) {
                free.remove(plain);
                outdone.add(plain);
            }
        }
        return outdone;
    }

    private void leaveOutThoseBeingPacked(Map<Path, Sighting> byPath) {
        for (Sighting packed : List.copyOf(free)) {
            Sighting plain = packed.isCompressed() ? byPath.get(packed.unpackedPath()) : null;
            if (plain != null && bytes.isBeingPacked(plain, packed)) {
                free.remove(packed);
            }
        }
    }

    private void search(Bookmark bookmark) {
        Path family = bookmark.file().family();
        if (survey.isBlindTo(bookmark.file().path()) || survey.isBlindTo(family)) {
            absent.add(bookmark);
            return;
        }
        if (bookmark.role() == Role.COPY && firstThatHolds(bookmark, takenOver.stream()) != null) {
            return;
        }
        Sighting file = find(bookmark);
        if (file != null && hasLostWhatWasCopied(bookmark, file)) {
            file = requireNonNullElse(findAmongCopies(bookmark), file);
        }
        if (file != null) {
            claim(bookmark, file);
        } else if (free.stream().anyMatch(other -> other.family().equals(family) && bytes.failedOn(other))) {
            // It may be in the file that cannot be read.
            absent.add(bookmark);
        } else if (survey.covers(family)) {
            lose(bookmark);
        } else if (Files.exists(bookmark.file().path())) {
            // It is of an earlier pattern, which may come back.
            absent.add(bookmark);
        }
    }

    /** A copy shows more of a live file than was read, so it tells that file from a new one with the same header. */
    private boolean hasLostWhatWasCopied(Bookmark bookmark, Sighting file) {
        if (bookmark.role() != Role.LIVE || !live.contains(file)) {
            return false;
        }
        return copiesOf(file.family()).stream()
                .anyMatch(copy -> copy.position() > bookmark.position() && !bytes.holds(file, copy));
    }

    private List<Bookmark> copiesOf(Path family) {
        return placed.values().stream()
                .filter(other ->
                        other.role() == Role.COPY && other.file().family().equals(family))
                .toList();
    }

    /** They are of the file that was live before, and their lines have been read there. */
    private void retireCopies(Path family) {
        for (Bookmark copy : copiesOf(family)) {
            if (copy.id() <= stored.lastId() && copy.position() > 0) {
                placed.put(copy.id(), copy.foundIn(copy.file(), Role.ROTATED, pattern));
            }
        }
    }

    private @Nullable Sighting find(Bookmark bookmark) {
        Sighting was = bookmark.file();
        if (bookmark.role() == Role.OLD || (bookmark.isMissing() && bookmark.role() != Role.LIVE)) {
            return firstThatHolds(bookmark, free.stream().filter(was::hasSizeAndTimeOf));
        }
        Sighting sameInode = firstThatHolds(
                bookmark, free.stream().filter(file -> file.inode() == was.inode() && mayBeIn(bookmark, file)));
        // A new file may have the old inode and the old first lines, so a rotated file that fits comes first.
        Stream<Sighting> generations = free.stream()
                .filter(file -> rotated.contains(file) && file.family().equals(was.family()))
                .filter(file -> mayBeIn(bookmark, file) && !isMereCopy(file, sameInode, was));
        Sighting generation = firstThatHolds(bookmark, generations);
        if (generation != null) {
            return generation;
        }
        if (sameInode != null) {
            return sameInode;
        }
        return bookmark.role() == Role.LIVE || !bookmark.finished() ? findElsewhere(bookmark) : findAtItsPath(bookmark);
    }

    private boolean mayBeIn(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        if (was.isCompressed() && bookmark.role() != Role.LIVE) {
            return file.isCompressed() && file.size() == was.size();
        }
        if (!live.contains(file)) {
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
                && !rotated.contains(original)
                && !isRewritten(originalBefore, original)
                && bytes.beginsWithAllOf(original, file);
    }

    /** It was written to, and yet has not grown. */
    private static boolean isRewritten(Sighting before, Sighting after) {
        return before.size() == after.size() && before.modified() != after.modified();
    }

    /**
     * It may have been compressed. Or it has another inode: FAT gives one at each mount, and an editor at each save.
     */
    private @Nullable Sighting findAtItsPath(Bookmark bookmark) {
        Path path = bookmark.file().unpackedPath();
        return firstThatHolds(
                bookmark, free.stream().filter(file -> file.unpackedPath().equals(path) && mayBeIn(bookmark, file)));
    }

    private @Nullable Sighting findElsewhere(Bookmark bookmark) {
        Sighting was = bookmark.file();
        Sighting found = findAtItsPath(bookmark);
        if (found != null || bookmark.isMissing() || !survey.covers(was.family())) {
            return found;
        }
        found = findAmongCopies(bookmark);
        if (found != null) {
            return found;
        }
        // With a pattern such as *.log, app.1.log is a live name.
        Stream<Sighting> liveNames = isReplaced(bookmark) ? free.stream().filter(live::contains) : Stream.empty();
        Stream<Sighting> others = Stream.concat(liveNames, survey.strangers(was.family()).stream());
        return firstThatHolds(bookmark, others.filter(file -> isLikely(bookmark, file)));
    }

    /** The original has been cut since the copy was made. The newest copy has the most of it. */
    private @Nullable Sighting findAmongCopies(Bookmark bookmark) {
        Stream<Sighting> copies = copiesOf(bookmark.file().family()).stream()
                .sorted(Comparator.comparing(Bookmark::position).reversed())
                .map(Bookmark::file);
        Sighting copy = firstThatHolds(bookmark, copies);
        placed.values()
                .removeIf(other -> other.role() == Role.COPY && other.file().equals(copy));
        return copy;
    }

    /** For a file whose name does not say that it is of the family. Reading another program's file would do harm. */
    private boolean isLikely(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        String stem = was.family().getFileName().toString().replaceFirst("(?<=.)\\..*", "");
        boolean isAkin = file.path().getFileName().toString().startsWith(stem);
        boolean hasItsInode = file.inode() == was.inode();
        if (placed.values().stream().anyMatch(other -> other.file().path().equals(file.path()))) {
            return false;
        }
        if (bookmark.position() == 0) {
            return isAkin && hasItsInode;
        }
        return hasItsInode || (isAkin && file.modified() >= was.modified());
    }

    private @Nullable Sighting firstThatHolds(Bookmark bookmark, Stream<Sighting> files) {
        return files.filter(file -> bytes.holds(file, bookmark)).findFirst().orElse(null);
    }

    private void claim(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        free.remove(file);
        onlyGrew &= hasAtMostGrown(bookmark, file);
        if (!rotated.contains(file) && was.inode() == file.inode()) {
            originals.put(file.family(), file);
        }
        if (rotated.contains(file) && bookmark.role() == Role.LIVE) {
            takenOver.add(file);
        }
        Role role = live.contains(file) ? Role.LIVE : Role.ROTATED;
        boolean staysUnread =
                bookmark.role() == Role.OLD || (bookmark.role() == Role.COPY && was.hasSizeAndTimeOf(file));
        if (staysUnread) {
            placed.put(bookmark.id(), bookmark.foundIn(file, bookmark.role(), pattern));
        } else if (bookmark.role() == Role.COPY && isCopy(file)) {
            keepAtEnd(bookmark.foundIn(file, Role.COPY, pattern));
        } else {
            noteIfShrunk(bookmark, file);
            Bookmark found = bookmark.foundIn(file, role, pattern);
            placed.put(bookmark.id(), file.equals(was) ? found : bytes.withGlimpse(found));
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

    /** It holds what was read, but no longer all that was waiting. */
    private void noteIfShrunk(Bookmark bookmark, Sighting file) {
        Sighting was = bookmark.file();
        if (bookmark.hasMoreToRead() && !was.isCompressed() && !file.isCompressed() && file.size() < was.size()) {
            gaps.put(
                    was.path(),
                    "it was cut before it was read to its end. Some of what it held from line "
                            + bookmark.place().line() + " on is lost.");
        }
    }

    private boolean isReplaced(Bookmark bookmark) {
        return live.stream().anyMatch(file -> file.path().equals(bookmark.file().path()));
    }

    private void lose(Bookmark bookmark) {
        Instant since = bookmark.missingSince();
        if (since == null) {
            onlyGrew = false;
            noteLoss(bookmark);
            since = now;
        }
        boolean isOver = Duration.between(since, now).compareTo(KEEP_MISSING) > 0;
        if (!isOver) {
            boolean isSuperseded = bookmark.role() == Role.LIVE && isReplaced(bookmark);
            absent.add(bookmark.missing(isSuperseded ? Role.ROTATED : bookmark.role(), since));
        }
    }

    private void noteLoss(Bookmark bookmark) {
        Path path = bookmark.file().path();
        String rest = "from line " + bookmark.place().line() + " on";
        boolean isLive = bookmark.role() == Role.LIVE;
        Instant written = Instant.EPOCH.plusNanos(bookmark.file().modified());
        if (isLive && isReplaced(bookmark)) {
            gaps.put(
                    path,
                    "it was cut or replaced, and no rotated copy that can be read was found. Anything that it held "
                            + rest + " is lost. The new file is read from its start.");
        } else if (!bookmark.finished() && (isLive || bookmark.role() == Role.ROTATED)) {
            gaps.put(path, "it was removed before it was read to its end. What it held " + rest + " is lost.");
        } else if (isLive && written.plus(DONE_AFTER).isAfter(now)) {
            gaps.put(
                    path,
                    "it is gone, and no rotated copy that can be read was found. Anything that it held " + rest
                            + " is lost.");
        }
    }

    private void addNew(Sighting file) {
        boolean isLive = live.contains(file);
        if (!isLive && !rotated.contains(file)) {
            return;
        }
        // An empty file may be a copy that has only begun.
        boolean isCopy = !isLive && (file.size() == 0 || isCopy(file));
        if (bytes.failedOn(file)) {
            return;
        }
        onlyGrew = false;
        lastId++;
        if (isLive) {
            retireCopies(file.family());
            placed.put(lastId, bytes.withGlimpse(Bookmark.atStart(lastId, pattern, Role.LIVE, file)));
        } else if (isCopy) {
            keepAtEnd(Bookmark.atStart(lastId, pattern, Role.COPY, file));
        } else if (isFromBeforeTheStart(file)) {
            keepAtEnd(Bookmark.atStart(lastId, pattern, Role.ROTATED, file));
        } else {
            placed.put(lastId, bytes.withGlimpse(Bookmark.atStart(lastId, pattern, Role.ROTATED, file)));
        }
    }

    private boolean isCopy(Sighting file) {
        Sighting original = originals.get(file.family());
        if (original != null) {
            return bytes.beginsWithAllOf(original, file);
        }
        // The live file is new too. An earlier generation with the same lines would be older than it.
        return survey.live().stream()
                .filter(other -> other.path().equals(file.family()) && other.modified() < file.modified())
                .anyMatch(other -> !file.isCompressed() && bytes.beginsWithAllOf(other, file));
    }

    private boolean isFromBeforeTheStart(Sighting file) {
        return !stored.hasStarted()
                && stored.all().stream()
                        .noneMatch(bookmark -> bookmark.file().family().equals(file.family()));
    }

    private void keepAtEnd(Bookmark bookmark) {
        Bookmark atEnd = bytes.atEnd(bookmark);
        placed.put(
                bookmark.id(),
                atEnd != null ? atEnd : Bookmark.atStart(bookmark.id(), pattern, Role.OLD, bookmark.file()));
    }
}
