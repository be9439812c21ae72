package outbox.store.salvage;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Schema;
import outbox.util.Failure;

/**
 * Finds out what a database file is, and whether it is damaged. Close it only once a damaged file has been moved:
 * SQLite checkpoints into a file as it closes it, unless that file has been moved.
 */
public final class Diagnosis implements AutoCloseable {
    /** SQLite would take such a file for a new database, and delete its WAL. */
    public static final String CUT_SHORT = "the file is empty or cut short";

    public static final String BAD_WAL = "its WAL fails a checksum";

    private static final int ENOUGH_VOTES = 100;

    private final Folder folder;
    private final String name;
    private @Nullable Sql sql;

    public Diagnosis(Folder folder, String name) {
        this.folder = folder;
        this.name = name;
    }

    /**
     * The format that most of the file's rows are of, since its header may be what is damaged, and so may a few tags. A
     * file without any rows counts as current.
     */
    public static int format(Folder folder, String name) throws IOException {
        Map<Integer, Integer> votes = new HashMap<>();
        try (Pages pages = Pages.of(folder, name)) {
            new RawRows(pages)
                    .each(row -> row.format() == 0 || votes.merge(row.format(), 1, Integer::sum) < ENOUGH_VOTES);
        }
        int winner = Schema.FORMAT;
        for (Map.Entry<Integer, Integer> vote : votes.entrySet()) {
            if (vote.getValue() > votes.getOrDefault(winner, 0)) {
                winner = vote.getKey();
            }
        }
        return winner;
    }

    /** No process may be writing to the database. */
    public static boolean hasBadWal(Folder folder, String name) throws IOException {
        try (FileChannel file = FileChannel.open(folder.resolve(name + "-wal"))) {
            return Wal.read(file).state() != Wal.State.SOUND;
        } catch (NoSuchFileException none) {
            return false;
        }
    }

    /** What is wrong with the file; null if nothing is. No process may be writing to it. */
    public @Nullable String symptom(int format) throws IOException {
        if (folder.size(name) < Schema.PAGE_SIZE) {
            return CUT_SHORT;
        }
        requireAccess();
        if (hasBadWal(folder, name)) {
            return BAD_WAL;
        }
        try {
            Sql opened = Sql.open(folder.resolve(name));
            sql = opened;
            if (!Schema.isSound(opened, format)) {
                return "it fails SQLite's integrity check";
            }
            // One bit of the header makes a file read-only, which only a write shows.
            opened.script("BEGIN IMMEDIATE; ROLLBACK");
            return null;
        } catch (SqlError e) {
            return switch (e.type()) {
                case DAMAGE, UNEXPECTED, READ_ONLY -> Failure.cause(e);
                default -> throw e;
            };
        }
    }

    /** A file that is only forbidden is never salvaged. */
    private void requireAccess() throws IOException {
        for (String part : List.of(name, name + "-wal", name + "-shm")) {
            Path file = folder.resolve(part);
            if (folder.has(part) && !(Files.isReadable(file) && Files.isWritable(file))) {
                throw new AccessDeniedException(file.toString());
            }
        }
    }

    @Override
    public void close() {
        if (sql != null) {
            sql.close();
        }
    }
}
