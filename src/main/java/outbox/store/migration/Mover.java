package outbox.store.migration;

import java.io.IOException;
import java.util.function.Function;
import outbox.store.files.BodyFiles;
import outbox.store.files.Folder;
import outbox.store.files.Reserve;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Schema;
import outbox.util.Failure;
import outbox.util.Sizes;

/**
 * Moves rows from the database {@code old} into the database {@code main}, a slice at a time, so that the two files
 * together never need much more room than one. A slice is committed in the new file before it is deleted from the old
 * one. A kill between the two repeats the slice, so every copy must be one that can be repeated.
 */
final class Mover {
    /**
     * A table of the old database.
     *
     * @param key the columns of its primary key, in whose order the rows move
     * @param size an expression for about how many bytes a row has, where that can be many
     */
    record Table(String name, String key, String size) {
        Table(String name, String key) {
            this(name, key, "0");
        }
    }

    /** Copies the rows of one slice. */
    interface Copy {
        void of(Slice slice) throws IOException;
    }

    /** The first rows of a table. Statements read them from {@code slice}. */
    final class Slice {
        private final String with;
        private final long count;
        final BodyFiles bodyFiles = new BodyFiles(folder);

        private Slice(Table table, long count) {
            with = "WITH slice AS (SELECT * FROM old." + table.name + " ORDER BY " + table.key + " LIMIT ?) ";
            this.count = count;
        }

        void update(String statement) {
            sql.update(with + statement, count);
        }

        <T> Iterable<T> list(String query, Function<Row, T> reader) {
            return sql.list(with + query, reader, count);
        }
    }

    /** For the two WALs, and a slice's rows while they are in both files. */
    static final long WORKING_ROOM = 3 << 20;

    private static final long LEAST_ROOM = 1 << 20;
    private static final long PLENTY = 96 << 20;

    /** A slice is in two files and two WALs at once, and some pages are half empty. */
    private static final int ROOM_FOR_EACH_BYTE = 6;

    private record Extent(long rows, long bytes) {}

    final Sql sql;
    private final Folder folder;
    private final Reserve reserve;

    Mover(Sql sql, Folder folder, Reserve reserve) {
        this.sql = sql;
        this.folder = folder;
        this.reserve = reserve;
    }

    /** Spends the reserve if it must, and refuses if that is not enough. */
    static void makeRoom(Folder folder, Reserve reserve, long bytes) throws IOException {
        long missing = bytes + LEAST_ROOM - folder.freeBytes() - folder.size(Reserve.FILE);
        if (missing > 0) {
            throw new Failure(
                    Failure.Type.FULL,
                    "the store " + folder.path() + " must move to a new format, and its disk is too full for that;"
                            + " what is stored is safe. Free " + Sizes.format(missing + LEAST_ROOM)
                            + ", and try again.");
        }
        reserve.spendUntilFree(bytes + WORKING_ROOM, 0);
    }

    /** Attaches the old database. Its indexes go at once, which frees room and makes each deletion cheap. */
    void attach(String name) {
        Schema.configure(sql);
        sql.update("ATTACH ? AS old", Sql.uri(folder.resolve(name)));
        sql.script("PRAGMA old.synchronous = FULL; PRAGMA old.secure_delete = OFF");
        String indexes = "SELECT name FROM old.sqlite_schema WHERE type = 'index' AND sql NOT NULL";
        for (String index : sql.list(indexes, Row::text)) {
            sql.script("DROP INDEX old.\"" + index + "\"");
            giveRoomBack();
        }
    }

    /** For a table whose namesake in the next format has these columns, with the same meaning. */
    void moveAsTheyAre(Table table, String columns) throws IOException {
        move(table, "REPLACE INTO main." + table.name + " (" + columns + ") SELECT " + columns + " FROM slice");
    }

    void move(Table table, String... statements) throws IOException {
        move(table, slice -> {
            for (String statement : statements) {
                slice.update(statement);
            }
        });
    }

    void move(Table table, Copy copy) throws IOException {
        move(table, copy, slice -> {});
    }

    /** {@code tidy} deletes what else the slice's rows had in the old database, in the commit that deletes them. */
    void move(Table table, Copy copy, Copy tidy) throws IOException {
        for (Extent next = nextSlice(table); next.rows > 0; next = nextSlice(table)) {
            makeRoom(folder, reserve, next.bytes);
            commit(new Slice(table, next.rows), copy);
            commit(new Slice(table, next.rows), slice -> {
                tidy.of(slice);
                String first =
                        "SELECT " + table.key + " FROM old." + table.name + " ORDER BY " + table.key + " LIMIT ?";
                sql.update(
                        "DELETE FROM old." + table.name + " WHERE (" + table.key + ") IN (" + first + ")", slice.count);
            });
            giveRoomBack();
        }
    }

    /** At least one row, if any is left. Each row counts a page more than its size, since it may touch an index. */
    private Extent nextSlice(Table table) {
        long most = sliceBytes();
        String sizes = "SELECT " + table.size + " FROM old." + table.name + " ORDER BY " + table.key + " LIMIT ?";
        long rows = 0;
        long bytes = 0;
        for (long size : sql.list(sizes, Row::number, most / Schema.PAGE_SIZE)) {
            if (rows > 0 && bytes + size + (rows + 1) * Schema.PAGE_SIZE > most) {
                break;
            }
            rows++;
            bytes += size;
        }
        return new Extent(rows, bytes);
    }

    private long sliceBytes() {
        return Math.max(LEAST_ROOM, Math.min(folder.freeBytes(), PLENTY)) / ROOM_FOR_EACH_BYTE;
    }

    /** After an error, the caller closes the connection, which rolls back. */
    private void commit(Slice slice, Copy work) {
        try (BodyFiles files = slice.bodyFiles) {
            sql.update("BEGIN");
            work.of(slice);
            sql.update("COMMIT");
            files.committed();
        } catch (IOException e) {
            throw new SqlError(e, Folder.isLackOfRoom(e));
        }
    }

    /** Empties the WALs. Where room is short, it also cuts the free pages off the old file. */
    private void giveRoomBack() {
        sql.script("PRAGMA wal_checkpoint(TRUNCATE)");
        while (folder.freeBytes() < PLENTY && sql.number("PRAGMA old.freelist_count") > 0) {
            sql.script("PRAGMA old.incremental_vacuum(" + sliceBytes() / Schema.PAGE_SIZE + ")");
            sql.script("PRAGMA wal_checkpoint(TRUNCATE)");
        }
    }
}
