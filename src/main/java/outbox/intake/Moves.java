package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.OpenForWriting;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/** The two ends of moving a file into the store: it must have no writer before, and leaves its place afterwards. */
public final class Moves {
    /** The store remembers {@code name} from the commit of the file's operation until the file has left its place. */
    public record Move(SourceFile file, String name) {}

    /**
     * A file that is stored, and may still be in its place.
     *
     * @param error why it could not be removed; null if it has changed or has a writer
     */
    public record Unfinished(Move move, @Nullable IOException error) {}

    private final Store store;

    public Moves(Store store) {
        this.store = store;
    }

    static void checkHasNoWriter(SourceFile file) {
        OptionalLong writer = writerOf(file, OpenForWriting.scan());
        if (writer.isPresent()) {
            throw Failure.data(file.path() + " is open for writing in process " + writer.getAsLong()
                    + ", so it was not stored, and stays in its place. Move it once it is closed.");
        }
    }

    /** Once the operation is stored. Says whether the file is gone: one that changed or has a writer stays. */
    public boolean finish(NewOperation stored) throws IOException {
        List<Unfinished> left = finish(List.of(new Move(requireNonNull(stored.moved()), stored.moveName())));
        IOException error = left.isEmpty() ? null : left.get(0).error();
        if (error != null) {
            throw error;
        }
        return left.isEmpty();
    }

    /** Once their operations are stored. It costs one scan for writers, one sync of each folder, and one commit. */
    public List<Unfinished> finish(List<Move> stored) {
        // Storing takes long enough for a writer to have come since.
        OpenForWriting writers = OpenForWriting.scan();
        List<Unfinished> unfinished = new ArrayList<>();
        Map<Path, List<Move>> removedByFolder = new LinkedHashMap<>();
        for (Move move : stored) {
            Path path = move.file().path();
            if (writerOf(move.file(), writers).isPresent() || !move.file().isUnchanged()) {
                unfinished.add(new Unfinished(move, null));
                continue;
            }
            try {
                Files.delete(path);
                removedByFolder
                        .computeIfAbsent(requireNonNull(path.getParent()), folder -> new ArrayList<>())
                        .add(move);
            } catch (IOException e) {
                unfinished.add(new Unfinished(move, e));
            }
        }
        List<String> ended = new ArrayList<>();
        removedByFolder.forEach((folder, removed) -> {
            try {
                // Until then, a power cut could bring the files back.
                Folder.sync(folder);
                removed.forEach(move -> ended.add(move.name()));
            } catch (IOException e) {
                removed.forEach(move -> unfinished.add(new Unfinished(move, e)));
            }
        });
        forget(ended);
        return unfinished;
    }

    /** For moves whose files have left their places for good. */
    public void forget(List<String> names) {
        if (names.isEmpty()) {
            return;
        }
        try {
            store.annotate(transaction -> {
                names.forEach(transaction.knownKeys()::endMove);
                return true;
            });
        } catch (Failure busyOrFull) {
            // The rows name files that are no more.
        }
    }

    private static OptionalLong writerOf(SourceFile file, OpenForWriting writers) {
        try {
            return writers.writerOf(file.path());
        } catch (IOException gone) {
            // The check that it is unchanged says so.
            return OptionalLong.empty();
        }
    }
}
