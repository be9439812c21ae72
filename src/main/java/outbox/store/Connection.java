package outbox.store;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.files.Locks;
import outbox.store.files.UnclaimedBodies;
import outbox.store.migration.Migration;
import outbox.store.salvage.Diagnosis;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Schema;
import outbox.util.Failure;

/** Keeps a connection to whichever database file is in place, since another process may replace that at any time. */
final class Connection {
    private static final int CHECKPOINT_PAGES = 500;
    private static final int TIGHT_CHECKPOINT_PAGES = 32;

    private final Folder folder;
    private final Path file;
    private final Locks locks;
    private final Consumer<String> warnings;
    private @Nullable Sql sql;
    private Locks.@Nullable Held connected;

    /** Of the file that was last opened, or found unfit for that. */
    private @Nullable Object identity;

    private boolean walChecked;
    private boolean tight;

    Connection(Folder folder, Locks locks, Consumer<String> warnings) {
        this.folder = folder;
        this.locks = locks;
        this.warnings = warnings;
        file = folder.resolve(Folder.DATABASE);
    }

    /**
     * Connects if need be. Returns null if {@link DatabaseFile#prepare} must come first, and throws an error of damage
     * for a file that must be replaced. The caller holds the shared lock.
     */
    @Nullable
    Sql get() throws IOException {
        BasicFileAttributes found = Folder.attributes(file);
        if (sql != null && found != null && found.fileKey().equals(identity) && found.size() >= Schema.PAGE_SIZE) {
            return sql;
        }
        if (!locks.inPlace()) {
            throw new Failure(Failure.Type.MISSING, "the store " + folder.path() + " was removed while in use");
        }
        if (found == null || Migration.isUnderWay(folder)) {
            close();
            return null;
        }
        requireUsable(found);
        close();
        if (needsWalCheck()) {
            return null;
        }
        walChecked = false;
        identity = found.fileKey();
        return open();
    }

    /** Null if there is none. It may be to a file that is damaged, or no longer in place. */
    @Nullable
    Sql existing() {
        return sql;
    }

    /** False if another process has replaced the file since {@link #get} last looked at it. */
    boolean isFileInPlace() throws IOException {
        BasicFileAttributes found = Folder.attributes(file);
        return found != null && found.fileKey().equals(identity);
    }

    void noteWalChecked() {
        walChecked = true;
    }

    /** Whether the disk has been found full, so that we keep less and checkpoint sooner. */
    boolean isTight() {
        return tight;
    }

    void setTight(boolean now) {
        tight = now;
    }

    void paceCheckpoints() {
        if (sql != null) {
            sql.script("PRAGMA wal_autocheckpoint = " + (tight ? TIGHT_CHECKPOINT_PAGES : CHECKPOINT_PAGES));
        }
    }

    void close() {
        Sql closing = sql;
        sql = null;
        Locks.Held held = connected;
        connected = null;
        try (held) {
            if (closing != null) {
                closing.close();
            }
        }
    }

    private void requireUsable(BasicFileAttributes found) throws IOException {
        if (!found.isRegularFile()) {
            throw new IOException(Folder.DATABASE + " is not a file");
        }
        if (!Files.isReadable(file) || !Files.isWritable(file)) {
            throw new AccessDeniedException(file.toString());
        }
        if (found.size() < Schema.PAGE_SIZE) {
            identity = found.fileKey();
            throw new SqlError(Diagnosis.CUT_SHORT);
        }
    }

    /** The first to connect has SQLite recover the WAL, which drops all that follows a bad frame without a word. */
    private boolean needsWalCheck() {
        return !walChecked && folder.size(Folder.WAL) > 0 && !locks.isAnyoneConnected();
    }

    private Sql open() {
        connected = locks.connected();
        Sql opened = Sql.open(file);
        sql = opened;
        try {
            requireCurrentFormat(opened);
            Schema.configure(opened);
            paceCheckpoints();
            new UnclaimedBodies(folder, warnings).dropListIfStale(() -> namedBodies(opened));
            return opened;
        } catch (Failure newer) {
            close();
            throw newer;
        } catch (SqlError e) {
            if (e.type() == SqlError.Type.DAMAGE || e.type() == SqlError.Type.UNEXPECTED) {
                // No statement of ours is at fault this early. Closing now would checkpoint into the file to be kept.
                throw new SqlError(Failure.cause(e));
            }
            close();
            throw e;
        }
    }

    /** A newer format is refused before anything touches it. An older one is replaced, as a damaged file is. */
    private void requireCurrentFormat(Sql opened) {
        long format = opened.number("PRAGMA user_version");
        if (format > Schema.FORMAT && !isKnownFormatWithBitFlipped(opened, format)) {
            throw Schema.tooNew(folder, format);
        }
        if (format != Schema.FORMAT || !Schema.hasTables(opened, Schema.FORMAT)) {
            throw new SqlError("it names no format, or the wrong one");
        }
        if (!opened.first("PRAGMA journal_mode", Row::text).orElse("").equals("wal")) {
            throw new SqlError("it has left WAL mode");
        }
    }

    private static boolean isKnownFormatWithBitFlipped(Sql opened, long format) {
        for (int known = 1; known <= Schema.FORMAT; known++) {
            if (Long.bitCount(format ^ known) == 1 && Schema.hasTables(opened, known)) {
                return true;
            }
        }
        return false;
    }

    private static Set<Long> namedBodies(Sql opened) {
        return Set.copyOf(opened.list("SELECT body_file FROM operation WHERE body_file IS NOT NULL", Row::number));
    }
}
