package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.List;
import outbox.intake.LinePlace;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Transaction;
import outbox.util.Labels;

/** One kind's rows of the table {@code bookmark}. */
final class Bookmarks {
    /**
     * @param all oldest first
     * @param hasStarted the pattern has had its first look
     * @param lastId of any kind
     */
    record Stored(List<Bookmark> all, boolean hasStarted, long lastId) {}

    private final Sql sql;
    private final String kind;

    Bookmarks(Transaction transaction, String kind) {
        sql = transaction.sql;
        this.kind = kind;
    }

    Stored load(String pattern) {
        String select = """
                SELECT id, pattern, role, path, family, inode, size, modified, position, line, context, fingerprint,
                    finished, missing_since
                FROM bookmark
                WHERE kind = ? AND role <> 'start' AND path GLOB '/?*' AND family GLOB '/?*'
                    AND NOT instr(CAST(path || family AS BLOB), x'00')
                ORDER BY id
                """;
        String started = "SELECT count(*) FROM bookmark WHERE kind = ? AND role = 'start' AND pattern = ?";
        return new Stored(
                sql.list(select, Bookmarks::read, kind),
                sql.number(started, kind, pattern) > 0,
                sql.number("SELECT max(id) FROM bookmark"));
    }

    /** Zero for a bookmark that has no row. */
    long positionOf(long id) {
        return sql.number("SELECT max(position) FROM bookmark WHERE id = ?", id);
    }

    boolean hasRotatedFileEndingAt(Path family, long position) {
        String query =
                "SELECT count(*) FROM bookmark WHERE kind = ? AND family = ? AND role = 'rotated' AND position = ?";
        return sql.number(query, kind, family.toString(), position) > 0;
    }

    void save(Bookmark bookmark) {
        Sighting file = bookmark.file();
        sql.update(
                """
                REPLACE INTO bookmark (id, kind, pattern, role, path, family, inode, size, modified, position, line,
                    context, fingerprint, finished, missing_since)
                VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                """,
                bookmark.id(),
                kind,
                bookmark.pattern(),
                Labels.of(bookmark.role()),
                file.path().toString(),
                file.family().toString(),
                file.inode(),
                file.size(),
                file.modified(),
                bookmark.position(),
                bookmark.place().line(),
                bookmark.place().context(),
                bookmark.fingerprint(),
                bookmark.finished(),
                bookmark.missingSince());
    }

    void forget(long id) {
        sql.update("DELETE FROM bookmark WHERE id = ?", id);
    }

    void start(String pattern) {
        sql.update("DELETE FROM bookmark WHERE kind = ? AND role = 'start'", kind);
        sql.update("INSERT INTO bookmark (kind, pattern, role) VALUES (?, ?, 'start')", kind, pattern);
    }

    private static Bookmark read(Row row) {
        return new Bookmark(
                row.number(),
                row.text(),
                requireNonNull(row.constantOrNull(Bookmark.Role.values())),
                new Sighting(Path.of(row.text()), Path.of(row.text()), row.number(), row.number(), row.number()),
                new LinePlace(row.number(), row.number(), row.integer()),
                row.number(),
                row.flag(),
                row.instantOrNull());
    }
}
