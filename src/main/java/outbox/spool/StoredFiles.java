package outbox.spool;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import outbox.intake.Moves;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.SourceFile;

/**
 * The files of a spool that are stored and may still be in their places: after a kill, or because they cannot be
 * removed. Each has a row among the store's unfinished moves, which keeps it from being stored again.
 */
final class StoredFiles {
    private static final String PREFIX = "spool ";
    private static final int ROWS_AT_ONCE = 1_000;

    private final Store store;
    private final Path root;

    StoredFiles(Store store, Path root) {
        this.store = store;
        this.root = root;
    }

    /** The name has no device or inode, which may differ after a reboot, and no URL, which a config may change. */
    static Moves.Move moveOf(SourceFile file) throws IOException {
        String start = nameStart(file.path(), file.length(), FileState.micros(file.modified()));
        return new Moves.Move(file, start + file.sample());
    }

    Set<Moves.Move> among(List<Moves.Move> moves) {
        return store.read(transaction -> moves.stream()
                .filter(move -> transaction.knownKeys().hasMove(move.name()))
                .collect(Collectors.toSet()));
    }

    /** Forgets the files that have gone or changed. */
    void sweep() {
        String after = PREFIX + root + "/";
        while (true) {
            List<String> names = namesAfter(after);
            if (names.isEmpty()) {
                return;
            }
            Map<Path, Boolean> synced = new HashMap<>();
            new Moves(store)
                    .forget(names.stream()
                            .filter(name -> isOutdated(name)
                                    && synced.computeIfAbsent(pathIn(name).getParent(), StoredFiles::sync))
                            .toList());
            after = names.get(names.size() - 1);
        }
    }

    private List<String> namesAfter(String after) {
        // "0" follows "/".
        String end = PREFIX + root + "0";
        return store.read(transaction -> transaction.knownKeys().movesBetween(after, end, ROWS_AT_ONCE));
    }

    private static boolean isOutdated(String name) {
        Path path = pathIn(name);
        try {
            FileState state = FileState.of(path);
            return !name.startsWith(nameStart(path, state.size(), state.modified()));
        } catch (IOException e) {
            return e instanceof NoSuchFileException && !mayBeUnmounted(path);
        }
    }

    /** A card or share that is away leaves an empty folder or none, and its files come back with it. */
    private static boolean mayBeUnmounted(Path missing) {
        Path folder = requireNonNull(missing.getParent());
        try (DirectoryStream<Path> names = Files.newDirectoryStream(folder)) {
            return !names.iterator().hasNext();
        } catch (NoSuchFileException e) {
            return mayBeUnmounted(folder);
        } catch (IOException e) {
            return true;
        }
    }

    /** A killed run may have removed a file without a sync, and a power cut would then bring the file back. */
    private static boolean sync(Path folder) {
        try {
            Folder.sync(folder);
            return true;
        } catch (IOException e) {
            return e instanceof NoSuchFileException || !Files.isWritable(folder);
        }
    }

    private static String nameStart(Path path, long size, long modified) {
        return PREFIX + path + "\n" + size + " " + modified + " ";
    }

    private static Path pathIn(String name) {
        return Path.of(name.substring(PREFIX.length(), name.lastIndexOf('\n')));
    }
}
