package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The files that one look finds for a pattern. It opens none of them. Several links to one file count once. */
final class Survey {
    private final Path pattern;
    private final Path store;
    private final Inspection inspection;

    private final Set<List<Long>> seen = new HashSet<>();
    private final Set<Path> families = new TreeSet<>();

    /** Of the kind's bookmarks under any pattern. A live file may be missing for a while after its rotation. */
    private final Set<Path> everFollowed = new HashSet<>();

    private final List<Sighting> live = new ArrayList<>();
    private final List<Sighting> rotated = new ArrayList<>();
    private final List<Sighting> renamed = new ArrayList<>();
    private boolean isSure;

    private Survey(Path pattern, Path store, Listings listings) {
        this.pattern = pattern;
        this.store = store;
        inspection = new Inspection(listings);
    }

    /** {@code store} is a real path. */
    static Survey take(Path pattern, Path store, List<Bookmark> bookmarks, Listings listings) {
        List<Bookmark> own = bookmarks.stream()
                .filter(bookmark -> bookmark.pattern().equals(pattern.toString()))
                .toList();
        Survey survey = new Survey(pattern, store, listings);
        listings.beginSurvey();
        bookmarks.forEach(bookmark -> survey.everFollowed.add(bookmark.file().family()));
        own.forEach(bookmark -> survey.families.add(bookmark.file().family()));
        survey.foldersOfPattern().forEach(survey::findLive);
        survey.findRotated();
        own.forEach(survey::findRenamed);
        survey.isSure = listings.areSure();
        return survey;
    }

    /** The files that the pattern names. */
    List<Sighting> live() {
        return live;
    }

    /** The files with the names of rotated files, each family's oldest first. */
    List<Sighting> rotated() {
        return rotated;
    }

    /** The files that are neither live nor rotated, at a path where a bookmark last saw its file. */
    List<Sighting> renamed() {
        return renamed;
    }

    /** By path: why it cannot be followed. */
    Map<Path, String> troubles() {
        return inspection.troubles();
    }

    boolean hasLiveFileAt(Path path) {
        return live.stream().anyMatch(file -> file.path().equals(path));
    }

    boolean covers(Path family) {
        return families.contains(family);
    }

    /** Whether the file may be there, although it was not found. */
    boolean isBlindTo(Path file) {
        return inspection.isBlindTo(file);
    }

    boolean isBlind() {
        return !inspection.couldReadAll() && live.isEmpty();
    }

    /** The other files beside {@code family}, among which a file that was given some unusual name may be. */
    List<Sighting> strangers(Path family) {
        List<Sighting> found = new ArrayList<>();
        for (Listings.Entry entry : inspection.quietly(folderOf(family))) {
            try {
                Stat stat = Stat.of(entry.path());
                boolean isFit = stat != null && stat.isRegular() && Compression.isReadable(entry.path());
                if (isFit && !seen.contains(requireNonNull(stat).identity()) && hasUtf8Name(entry.path())) {
                    found.add(Sighting.of(entry.path(), family, stat));
                }
            } catch (IOException notOurs) {
                // Other programs' files need not be open to us.
            }
        }
        return found;
    }

    /** Whether another survey would find the same. It takes a stat of each folder and file. */
    boolean isCurrent() {
        return isSure && inspection.couldReadAll() && inspection.isUnchanged();
    }

    /** Whether files have at most grown since the {@code earlier} survey. */
    boolean continues(Survey earlier) {
        return grew(earlier.live, live) && grew(earlier.rotated, rotated) && grew(earlier.renamed, renamed);
    }

    private static boolean grew(List<Sighting> before, List<Sighting> after) {
        if (before.size() != after.size()) {
            return false;
        }
        for (int i = 0; i < before.size(); i++) {
            Sighting was = before.get(i);
            Sighting is = after.get(i);
            if (!was.path().equals(is.path()) || was.inode() != is.inode() || was.size() > is.size()) {
                return false;
            }
        }
        return true;
    }

    private List<Path> foldersOfPattern() {
        List<Path> folders = List.of(requireNonNull(pattern.getRoot()));
        for (Path name : folderOf(pattern)) {
            Glob glob = new Glob(name);
            List<Path> next = new ArrayList<>();
            for (Path folder : folders) {
                if (glob.isLiteral()) {
                    next.add(folder.resolve(name));
                } else {
                    inspection.entriesOf(folder).stream()
                            .filter(entry -> entry.isFolder()
                                    && glob.matches(entry.path().getFileName()))
                            .forEach(entry -> next.add(entry.path()));
                }
            }
            folders = next;
        }
        return folders;
    }

    private void findLive(Path folder) {
        Glob glob = new Glob(pattern.getFileName());
        for (Listings.Entry entry : inspection.entriesOf(folder)) {
            boolean isWanted = glob.matches(entry.path().getFileName()) && (glob.isLiteral() || !entry.isFolder());
            try {
                Path family = entry.rotation() == null ? null : familyOf(entry, glob, isWanted);
                if (family != null) {
                    families.add(family);
                } else if (isWanted) {
                    addLive(entry.path());
                }
            } catch (IOException e) {
                inspection.noteUnreadable(entry.path(), e);
            }
        }
    }

    /**
     * Null unless the entry is a rotated file of the pattern. A name that matches the pattern itself must have its
     * label at the end, and its base must be known, unless it is as plain a case as {@code app.log.1}: a logger may
     * well write straight to {@code data.20260301}.
     */
    private @Nullable Path familyOf(Listings.Entry entry, Glob glob, boolean matches) throws IOException {
        Rotation rotation = matches ? Rotation.atEndOf(entry.name()) : entry.rotation();
        if (rotation == null || !glob.matches(Path.of(rotation.base()))) {
            return null;
        }
        Path family = folderOf(entry.path()).toRealPath().resolve(rotation.base());
        boolean isKnown = families.contains(family) || everFollowed.contains(family) || Files.isRegularFile(family);
        return !matches || isKnown || rotation.isNumberAfterExtension() ? family : null;
    }

    private void addLive(Path path) throws IOException {
        Stat stat = inspection.watch(path);
        if (stat == null) {
            return;
        }
        Path real = path.toRealPath();
        String trouble = troubleOf(real, stat);
        if (trouble != null) {
            inspection.noteTrouble(path, trouble);
        } else if (seen.add(stat.identity())) {
            families.add(real);
            live.add(Sighting.of(real, real, stat));
        }
    }

    private @Nullable String troubleOf(Path real, Stat stat) {
        if (stat.isFolder()) {
            return "it is a folder, so it is not read. To follow its files, add /* to the path.";
        }
        if (!stat.isRegular()) {
            return "it is not a plain file, so it is not read. For a pipe or a device, use `outbox enqueue --lines`.";
        }
        if (!hasUtf8Name(real)) {
            return "its name is not UTF-8, so it is not read. Rename it, and it is read from its start.";
        }
        if (real.startsWith(store)) {
            return "it is inside the store, so it is not read";
        }
        return Compression.isReadable(real) ? null : "only gzip and zstd can be unpacked, so it is not read";
    }

    /** Rotated files may be beside their family's live file, or one folder down, as logrotate's olddir puts them. */
    private void findRotated() {
        Map<Sighting, Rotation> found = new LinkedHashMap<>();
        for (Path folder : new TreeSet<>(families.stream().map(Survey::folderOf).toList())) {
            List<Listings.Entry> entries = inspection.entriesOf(folder);
            addRotated(folder, entries, found);
            for (Listings.Entry entry : entries) {
                if (entry.isFolder() && !entry.path().startsWith(store)) {
                    addRotated(folder, inspection.quietly(entry.path()), found);
                }
            }
        }
        rotated.addAll(found.keySet());
        rotated.sort(Comparator.comparing((Sighting file) -> requireNonNull(found.get(file)), Rotation.OLDEST_FIRST)
                .thenComparingLong(Sighting::modified));
    }

    private void addRotated(Path home, List<Listings.Entry> entries, Map<Sighting, Rotation> found) {
        for (Listings.Entry entry : entries) {
            Rotation rotation = entry.rotation();
            if (rotation == null || !Compression.isReadable(entry.path()) || !hasUtf8Name(entry.path())) {
                continue;
            }
            Path family = home.resolve(rotation.base());
            Path beside = entry.path().resolveSibling(rotation.base());
            if (families.contains(family) && (beside.equals(family) || !isInUse(beside))) {
                Sighting file = sight(entry.path(), family);
                if (file != null) {
                    found.put(file, rotation);
                }
            }
        }
    }

    /** A folder further down that has a live file of that name keeps its own rotated files. */
    private boolean isInUse(Path path) {
        return families.contains(path) || Files.exists(path);
    }

    private void findRenamed(Bookmark bookmark) {
        Sighting was = bookmark.file();
        if (bookmark.isMissing() || inspection.hasWatched(was.path())) {
            return;
        }
        Sighting file = sight(was.path(), was.family());
        if (file != null) {
            renamed.add(file);
        }
    }

    private @Nullable Sighting sight(Path path, Path family) {
        try {
            Stat stat = inspection.watch(path);
            boolean isNew = stat != null && stat.isRegular() && seen.add(stat.identity());
            return isNew ? Sighting.of(path, family, requireNonNull(stat)) : null;
        } catch (IOException e) {
            inspection.noteUnreadable(path, e);
            return null;
        }
    }

    /** Any other name changes on its way through a string, so it cannot be stored. */
    private static boolean hasUtf8Name(Path path) {
        try {
            return path.equals(Path.of(path.toString()));
        } catch (InvalidPathException e) {
            return false;
        }
    }

    private static Path folderOf(Path path) {
        return requireNonNull(path.getParent());
    }
}
