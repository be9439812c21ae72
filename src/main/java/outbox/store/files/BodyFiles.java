package outbox.store.files;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import outbox.body.Body;

/**
 * One transaction's changes to the large bodies, each of which is a file. A file is synced before the commit that names
 * it, and deleted after the commit that lets go of it, so a crash can only leave one too many.
 *
 * <p>A file that no row names may also belong to a database that is being restored, or to a newer one than was
 * restored. So a transaction marks each file that it adds or lets go of until it is over, and only a marked file is
 * ever swept.
 */
public final class BodyFiles implements AutoCloseable {
    /** Up to this size, a body is in its operation's row. */
    public static final int INLINE_BYTES = 32 << 10;

    static final String DIRECTORY = "bodies/";

    /** Ends the name of the empty file that marks a body. */
    private static final String MARK = ".changing";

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
        // The move syncs the directory, and the mark with it.
        mark(file.number());
        file.moveTo(DIRECTORY + file.number());
        added.add(file);
        return file.number();
    }

    public void remove(long number) {
        removed.add(number);
    }

    /** Marks the files that are to go. The marks are synced, or a power cut could leave those files for ever. */
    public void beforeCommit() {
        if (removed.isEmpty()) {
            return;
        }
        try {
            for (long number : removed) {
                mark(number);
            }
            Folder.sync(folder.resolve(DIRECTORY));
        } catch (IOException fullOrGone) {
            // This commit may be what frees the disk. After a crash, an unmarked file is reported and not swept.
        }
    }

    public void committed() {
        for (ScratchFile file : added) {
            file.keep();
            unmark(file.number());
        }
        for (long number : removed) {
            delete(number);
        }
    }

    /**
     * Deletes the files that a killed transaction left. Returns the others that no row names, which stay. The
     * transaction must be a write, so that no row comes to name one.
     */
    public List<String> sweep(Set<Long> named) throws IOException {
        List<String> unclaimed = new ArrayList<>();
        for (String name : folder.namesStartingWith(DIRECTORY)) {
            long number = numberIn(name);
            if (number != 0 && name.endsWith(MARK)) {
                settleMarked(number, named.contains(number));
            } else if (number != 0 && !named.contains(number) && isUnmarked(number)) {
                unclaimed.add(name);
            }
        }
        return unclaimed;
    }

    /** The names of all bodies, without marks and other files. */
    static List<String> names(Folder folder) {
        return folder.namesStartingWith(DIRECTORY).stream()
                .filter(name -> numberIn(name) != 0 && !name.endsWith(MARK))
                .toList();
    }

    @Override
    public void close() {
        for (ScratchFile copy : copies) {
            copy.close();
        }
    }

    private void settleMarked(long number, boolean named) throws IOException {
        if (named) {
            unmark(number);
        } else if (!ScratchFile.isHeld(folder, number)) {
            delete(number);
        }
    }

    /** The mark is looked for first, since another process may be deleting the file and then its mark. */
    private boolean isUnmarked(long number) throws IOException {
        return !folder.has(DIRECTORY + number + MARK) && folder.has(DIRECTORY + number);
    }

    private void mark(long number) throws IOException {
        folder.open(DIRECTORY + number + MARK).close();
    }

    private void unmark(long number) {
        folder.resolve(DIRECTORY + number + MARK).toFile().delete();
    }

    /** A file that stays keeps its mark, and is swept later. */
    private void delete(long number) {
        File file = folder.resolve(DIRECTORY + number).toFile();
        if (file.delete() || !file.exists()) {
            unmark(number);
        }
    }

    /** Of a body or its mark; zero for any other name. */
    private static long numberIn(String name) {
        int end = name.length() - (name.endsWith(MARK) ? MARK.length() : 0);
        return ScratchFile.parseNumber(name.substring(DIRECTORY.length(), end));
    }
}
