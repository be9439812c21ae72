package outbox.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Failure;

/** The format of the database: a numbered script per version, each taking the one before it a step further. */
final class Schema {
    static final int VERSION = 1;
    static final int PAGE_SIZE = 4096;

    private Schema() {}

    /** Makes an empty database under {@code name}, and leaves it unsynced and without a journal until it is sealed. */
    static Sql begin(Folder folder, String name) throws IOException {
        for (String leftover : folder.namesStartingWith(name)) {
            folder.delete(leftover);
        }
        folder.open(name).close();
        Sql sql = Sql.open(folder.resolve(name));
        try {
            // auto_vacuum can be chosen only before the first table and before WAL.
            sql.script("PRAGMA page_size = " + PAGE_SIZE + "; PRAGMA auto_vacuum = INCREMENTAL;"
                    + "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY");
            migrate(sql);
            return sql;
        } catch (SqlError e) {
            sql.close();
            throw e;
        }
    }

    /** Switches to WAL here, where nobody else can collide with the switch, and puts the file on the disk. */
    static void seal(Sql sql, Path file) throws IOException {
        sql.script("PRAGMA journal_mode = WAL");
        sql.close();
        Folder.sync(file);
    }

    /** Brings an existing database up to date. A newer one is refused before anything touches it. */
    static void check(Sql sql, Path folder) {
        long version = sql.number("PRAGMA user_version");
        if (version > VERSION) {
            throw new Failure(
                    Failure.Type.STORE,
                    "the store " + folder + " has format " + version + ", which is newer than this outbox reads ("
                            + VERSION + "). It was not touched; upgrade outbox.");
        }
        if (version < 1) {
            throw new SqlError("it names no format");
        }
        if (version < VERSION) {
            migrate(sql);
        }
    }

    static void migrate(Sql sql) {
        sql.script("BEGIN IMMEDIATE");
        for (long next = sql.number("PRAGMA user_version") + 1; next <= VERSION; next++) {
            sql.script(script(next) + "PRAGMA user_version = " + next);
        }
        sql.script("COMMIT");
    }

    private static String script(long version) {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream(version + ".sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
