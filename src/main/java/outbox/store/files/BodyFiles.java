package outbox.store.files;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import outbox.body.Body;

/**
 * One transaction's changes to the large bodies, each of which is a file. A file is synced before the commit that names
 * it, and deleted after the commit that lets go of it, so a crash can only leave one too many.
 */
public final class BodyFiles implements AutoCloseable {
    /** Up to this size, a body is in its operation's row. */
    public static final int INLINE_BYTES = 32 << 10;

    private static final String DIRECTORY = "bodies/";

    private final Folder folder;
    private final List<ScratchFile> added = new ArrayList<>();
    private final List<ScratchFile> copies = new ArrayList<>();
    private final List<Long> removed = new ArrayList<>();

    public BodyFiles(Folder folder) {
        this.folder = folder;
    }

    public Body get(long number, long length) {
        return new FileBody(folder.resolve(DIRECTORY + number), length);
    }

    /** Returns the file's number. A body that is a scratch file already is moved, and any other is copied. */
    public long add(Body body) throws IOException {
        ScratchFile file;
        if (body instanceof ScratchFile given && given.isScratch() && !added.contains(given)) {
            file = given;
        } else {
            file = new ScratchFile(folder);
            copies.add(file);
            body.writeTo(file.out());
        }
        if (!folder.has(DIRECTORY)) {
            Folder.createDirectory(folder.resolve(DIRECTORY));
        }
        file.moveTo(DIRECTORY + file.number());
        added.add(file);
        return file.number();
    }

    public void remove(long number) {
        removed.add(number);
    }

    /** Deletes the files that no operation names. The transaction must be a write, so that none comes to. */
    public void sweep(long namedCount, LongPredicate named) throws IOException {
        if (folder.namesStartingWith(DIRECTORY).size() != namedCount) {
            ScratchFile.sweep(folder, DIRECTORY, named);
        }
    }

    public void committed() {
        for (ScratchFile file : added) {
            file.keep();
        }
        for (long number : removed) {
            // One that stays is swept later.
            folder.resolve(DIRECTORY + number).toFile().delete();
        }
    }

    @Override
    public void close() {
        for (ScratchFile copy : copies) {
            copy.close();
        }
    }
}
