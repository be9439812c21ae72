package outbox.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.OptionalLong;
import outbox.store.Store;
import outbox.store.files.OpenForWriting;
import outbox.store.files.SourceFile;
import outbox.util.Failure;

/** The two ends of moving a file into the store: it must have no writer before, and leaves its place afterwards. */
public final class Moves {
    private final Store store;

    public Moves(Store store) {
        this.store = store;
    }

    static void checkHasNoWriter(SourceFile file) {
        OptionalLong writer = writerOf(file);
        if (writer.isPresent()) {
            throw Failure.data(file.path() + " is open for writing in process " + writer.getAsLong()
                    + ", so it was not stored, and stays in its place. Move it once it is closed.");
        }
    }

    /** Once the operation is stored. Says whether the file is gone: one that changed or has a writer stays. */
    public boolean finish(NewOperation stored) throws IOException {
        SourceFile file = requireNonNull(stored.moved());
        // A large file takes long enough to store for a writer to have come since.
        if (writerOf(file).isPresent() || !file.isUnchanged()) {
            return false;
        }
        file.remove();
        try {
            store.deliver(transaction -> transaction.knownKeys().endMove(stored.moveName()));
        } catch (Failure busyOrFull) {
            // The row names a file that is no more.
        }
        return true;
    }

    private static OptionalLong writerOf(SourceFile file) {
        try {
            return OpenForWriting.scan().writerOf(file.path());
        } catch (IOException gone) {
            // The check that it is unchanged says so.
            return OptionalLong.empty();
        }
    }
}
