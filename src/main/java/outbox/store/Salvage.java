package outbox.store;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.util.Clock;
import outbox.util.Numbers;

/**
 * Carries every readable row of a damaged database into a new one, and keeps the old files. The caller holds the
 * exclusive lock. Moving the old database aside is the point of no return: a crash before it changes nothing, and after
 * one beyond it the next command calls {@link #finish}.
 */
final class Salvage {
    static final String READY = Folder.DATABASE + ".salvaged";

    /** @param numbered whether its first column is the row id, which a row's bytes leave out */
    private record Table(String name, boolean numbered, String insert) {}

    private final Folder folder;
    private final Clock clock;
    private boolean sawStoreRow;

    Salvage(Folder folder, Clock clock) {
        this.folder = folder;
        this.clock = clock;
    }

    /** Returns what to tell the user. */
    String run(String symptom) throws IOException {
        String report;
        try (Pages pages = new Pages(folder.resolve(Folder.DATABASE), folder.resolve(Folder.DATABASE + "-wal"));
                Sql sql = Schema.begin(folder, READY)) {
            sql.script("BEGIN");
            Map<Integer, Table> tables = tables(sql);
            new RawRows(pages).each(row -> copy(sql, tables.get(row.values().size()), row));
            report = mend(sql);
            sql.script("COMMIT");
            Schema.seal(sql, folder.resolve(READY));
        } catch (IOException | SqlError e) {
            folder.delete(READY);
            throw e;
        }
        return "the store was damaged (" + symptom + "). " + report + " " + setAside();
    }

    String finish() throws IOException {
        return "the store was damaged, and its salvage was interrupted; that is now finished. " + setAside();
    }

    private String setAside() throws IOException {
        String stamp = Folder.DAMAGED
                + clock.now()
                        .truncatedTo(ChronoUnit.SECONDS)
                        .toString()
                        .replace("-", "")
                        .replace(":", "");
        int earlier = folder.namesStartingWith(stamp).size();
        String kept = earlier == 0 ? stamp : stamp + "." + earlier;
        folder.rename(Folder.DATABASE, kept);
        folder.rename(Folder.DATABASE + "-wal", kept + "-wal");
        folder.delete(Folder.DATABASE + "-shm");
        folder.rename(READY, Folder.DATABASE);
        return "The original is kept as " + folder.resolve(Folder.DAMAGED) + "*; remove it when you no longer need it.";
    }

    private static Map<Integer, Table> tables(Sql sql) {
        Map<Integer, Table> tables = new HashMap<>();
        sql.each("""
                SELECT t.name, count(*), max(c.pk) FROM sqlite_schema t, pragma_table_info(t.name) c
                WHERE t.type = 'table' GROUP BY t.name
                """, row -> {
            String name = row.text();
            int columns = row.integer();
            String insert = (name.equals("store") ? "REPLACE" : "INSERT") + " INTO " + name + " VALUES (?"
                    + ", ?".repeat(columns - 1) + ")";
            return tables.put(columns, new Table(name, row.flag(), insert)) == null;
        });
        return tables;
    }

    /** The schema's types and checks turn away whatever only looks like a row. */
    private void copy(Sql sql, @Nullable Table table, RawRows.RawRow row) {
        if (table == null || (table.numbered && row.values().get(0) != null)) {
            return;
        }
        @Nullable Object[] values = row.values().toArray();
        if (table.numbered) {
            values[0] = row.rowId();
        }
        try {
            sql.update(table.insert, values);
            sawStoreRow |= table.name.equals("store");
        } catch (SqlError e) {
            if (e.type() != SqlError.Type.UNEXPECTED) {
                throw e;
            }
        }
    }

    private String mend(Sql sql) {
        long expected = sql.number("SELECT sum(pending + in_flight + parked) FROM kind");
        boolean counted = sql.number("""
                SELECT count(*) > 0 AND NOT EXISTS (SELECT 1 FROM operation WHERE kind NOT IN (SELECT name FROM kind))
                FROM kind
                """) != 0;
        sql.script("""
                DELETE FROM operation WHERE id IN (SELECT id FROM receipt) OR id NOT BETWEEN 1 AND 1 << 39;
                DELETE FROM chunk WHERE operation_id NOT IN (SELECT id FROM operation);
                UPDATE operation SET batch_key = NULL, batch_size = NULL, batch_frame = NULL
                WHERE batch_frame NOT GLOB 'array:*:*' AND batch_frame NOT GLOB 'object:*:*'
                    AND batch_frame NOT GLOB 'lines:*:*';
                """);
        long saved = sql.number("SELECT count(*) FROM operation");
        String everyId = "SELECT id FROM operation UNION ALL SELECT id FROM receipt";
        if (!counted || saved < expected) {
            // Feeding a lost operation again must store it again. Where that cannot be told from one that left long
            // ago, a repeat under the same key is the lesser harm.
            sql.update("DELETE FROM known_key WHERE operation_id NOT IN (" + everyId + ")");
        }
        long partial = sql.update("""
                UPDATE operation SET state = 'parked', parked_reason = 'invalid',
                    last_error = 'the store was damaged, and part of the body was lost'
                WHERE batch_key IS NULL AND body IS NULL
                AND body_length > (SELECT coalesce(sum(length(bytes)), 0) FROM chunk WHERE operation_id = operation.id)
                """);
        // Without the old counter, seconds since 1970 are a safe place to go on from without reusing an id.
        sql.update(
                "UPDATE store SET last_id = max(last_id, ?, ?)",
                sawStoreRow ? 0 : clock.now().getEpochSecond(),
                sql.number("SELECT max(id) FROM (" + everyId + ")"));
        LaneIndexRebuild.rebuild(sql, clock.now());
        String lost = !counted
                ? "how many were lost is not known"
                : expected > saved ? expected - saved + " could not be read and are lost" : "none was lost";
        return "Saved " + Numbers.count(saved, "undelivered operation")
                + (partial > 0 ? " (" + partial + " without a whole body, parked)" : "") + "; " + lost + ".";
    }
}
