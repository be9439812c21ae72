package outbox.spool;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.util.Failure;

/** Finds the files under a folder. A folder is listed only when its time has changed, and a file is reported once. */
final class Tree {
    /** Bounds what an idle scan costs. In a larger tree, the folders take turns. */
    private static final int FOLDERS_PER_SCAN = 1_000;

    private final String kind;
    private final BiConsumer<Candidate, FileState> onFound;
    private final Listing top;
    private final Deque<Listing> turns = new ArrayDeque<>();
    private final Set<Listing> faulty = new LinkedHashSet<>();

    Tree(Path root, String kind, BiConsumer<Candidate, FileState> onFound) {
        this.kind = kind;
        this.onFound = onFound;
        top = new Listing(root);
    }

    /** A new folder is listed at once, so the first scan sees everything. */
    void scan(long uptime) {
        Deque<Listing> toVisit = new ArrayDeque<>(List.of(top));
        while (!turns.isEmpty() && toVisit.size() <= FOLDERS_PER_SCAN) {
            toVisit.add(turns.remove());
        }
        while (!toVisit.isEmpty()) {
            Listing folder = toVisit.remove();
            if (folder.isForgotten) {
                continue;
            }
            visit(folder, uptime, toVisit);
            if (!folder.equals(top)) {
                turns.add(folder);
            }
        }
    }

    Stream<Event.Fault> faults() {
        return faulty.stream().flatMap(folder -> folder.faults.stream());
    }

    private void visit(Listing folder, long uptime, Deque<Listing> toVisit) {
        try {
            if (!folder.needsListing(uptime)) {
                return;
            }
            folder.faults.clear();
            list(folder, toVisit);
            folder.noteListed(uptime);
        } catch (NoSuchFileException gone) {
            // The listing of the folder above forgets it.
            folder.faults.clear();
            folder.listAgain();
        } catch (IOException e) {
            folder.faults.clear();
            note(folder, folder.path, "cannot read the folder: " + Failure.cause(e));
            folder.listAgain();
        }
        if (folder.faults.isEmpty()) {
            faulty.remove(folder);
        } else {
            faulty.add(folder);
        }
    }

    private void list(Listing folder, Deque<Listing> toVisit) throws IOException {
        folder.files.beginListing();
        Set<String> goneFolders = new HashSet<>(folder.folders.keySet());
        try (DirectoryStream<Path> paths = Files.newDirectoryStream(folder.path)) {
            for (Path path : paths) {
                String name = path.getFileName().toString();
                if (isLeftAlone(name) || folder.files.has(name)) {
                    continue;
                }
                FileState state = stateOf(folder, path);
                if (state == null || !(state.isFile() || state.isFolder())) {
                    continue;
                }
                if (!isSpelled(path, name)) {
                    note(folder, path, "its name is not UTF-8, so it stays in its place; rename it");
                } else if (state.isFile()) {
                    Candidate file = new Candidate(folder, name, state);
                    folder.files.add(file);
                    onFound.accept(file, state);
                } else if (!goneFolders.remove(name) && !folder.folders.containsKey(name)) {
                    Listing inner = new Listing(path);
                    folder.folders.put(name, inner);
                    toVisit.add(inner);
                }
            }
        } catch (DirectoryIteratorException e) {
            throw requireNonNull(e.getCause());
        }
        goneFolders.forEach(name -> forget(requireNonNull(folder.folders.remove(name))));
    }

    private void forget(Listing folder) {
        folder.isForgotten = true;
        folder.files.forgetAll();
        faulty.remove(folder);
        folder.folders.values().forEach(this::forget);
    }

    private void note(Listing folder, Path path, String why) {
        if (folder.faults.size() <= KindSpool.MOST_FAULTS) {
            folder.faults.add(new Event.Fault(path.toString(), kind, why));
        }
    }

    private static boolean isLeftAlone(String name) {
        return name.startsWith(".") || endsIn(name, ".tmp") || endsIn(name, ".part") || name.equals("lost+found");
    }

    private static boolean endsIn(String name, String ending) {
        return name.regionMatches(true, name.length() - ending.length(), ending, 0, ending.length());
    }

    /** Java puts a substitute for bytes that it cannot decode, and the name then leads elsewhere. */
    private static boolean isSpelled(Path path, String name) {
        try {
            return path.resolveSibling(name).equals(path);
        } catch (InvalidPathException e) {
            return false;
        }
    }

    /** Null if it is gone, or is a fault. */
    private @Nullable FileState stateOf(Listing folder, Path path) {
        try {
            return FileState.of(path);
        } catch (NoSuchFileException gone) {
            return null;
        } catch (IOException e) {
            note(folder, path, Backlog.unreadable(e));
            return null;
        }
    }
}
