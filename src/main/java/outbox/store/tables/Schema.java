package outbox.store.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import outbox.store.files.Folder;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Failure;

/** The formats of the database, each of which has a numbered script. */
public final class Schema {
    public static final int FORMAT = 3;
    public static final int PAGE_SIZE = 4096;

    private Schema() {}

    /** Makes an empty database under {@code name}, and leaves it unsynced and without a journal until it is sealed. */
    public static Sql begin(Folder folder, String name, int format) throws IOException {
        for (String leftover : folder.namesStartingWith(name)) {
            folder.delete(leftover);
        }
        folder.open(name).close();
        Sql sql = Sql.open(folder.resolve(name));
        try {
            // auto_vacuum can be chosen only before the first table and before WAL.
            sql.script("PRAGMA page_size = " + PAGE_SIZE + "; PRAGMA auto_vacuum = INCREMENTAL;"
                    + "PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY");
            return create(sql, format);
        } catch (SqlError e) {
            sql.close();
            throw e;
        }
    }

    /** Switches to WAL here, where nobody else can collide with the switch, and puts the file on the disk. */
    public static void seal(Sql sql, Path file) throws IOException {
        sql.script("PRAGMA journal_mode = WAL");
        sql.close();
        Folder.sync(file);
    }

    /** Makes an empty database beside the store's own, and returns its name. */
    public static String build(Folder folder, int format) throws IOException {
        String name = Folder.DATABASE + ".new";
        try (Sql fresh = begin(folder, name, format)) {
            seal(fresh, folder.resolve(name));
        }
        return name;
    }

    /** Makes a database that was built the store's own. */
    public static void install(Folder folder, String built) throws IOException {
        folder.delete(Folder.DATABASE + "-shm");
        folder.rename(built, Folder.DATABASE);
    }

    public static Failure tooNew(Folder folder, long format) {
        return new Failure(
                Failure.Type.STORE,
                "the store " + folder.path() + " has format " + format + ", which is newer than this outbox reads ("
                        + FORMAT + "). It was not touched; upgrade outbox.");
    }

    public static Sql inMemory(int format) {
        return create(Sql.inMemory(), format);
    }

    /** For every connection that changes a store. */
    public static void configure(Sql sql) {
        // FAST overwrites deleted text on pages that stay; tidying cuts the freed pages off the file.
        sql.script("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = FAST;"
                + "PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON; PRAGMA journal_size_limit = 4194304");
    }

    /** Whether the file passes SQLite's own check, and has the format's tables. */
    public static boolean isSound(Sql sql, int format) {
        return sql.first("PRAGMA integrity_check(1)", Row::text).orElse("").equals("ok") && hasTables(sql, format);
    }

    /** SQLite keeps each statement as it was written. An older format may lack its indexes. */
    public static boolean hasTables(Sql sql, int format) {
        String script = script(format);
        String create = format == FORMAT ? "\nCREATE " : "\nCREATE TABLE ";
        int found = 0;
        for (String statement :
                sql.list("SELECT char(10) || sql || ';' FROM sqlite_schema WHERE sql NOT NULL", Row::text)) {
            found += statement.startsWith(create) && script.contains(statement) ? 1 : 0;
        }
        int wanted = 0;
        for (int at = script.indexOf(create); at >= 0; at = script.indexOf(create, at + 1)) {
            wanted++;
        }
        return found == wanted;
    }

    private static Sql create(Sql sql, int format) {
        sql.script("BEGIN;" + script(format) + "PRAGMA user_version = " + format + "; COMMIT");
        return sql;
    }

    private static String script(int format) {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("/outbox/store/" + format + ".sql"))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
