package outbox.store.salvage;

import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.model.Filter;
import outbox.model.Keys;
import outbox.model.Operation;
import outbox.model.Reason;
import outbox.model.State;
import outbox.store.files.Folder;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;
import outbox.store.tables.Consistency;
import outbox.store.tables.Feature;
import outbox.store.tables.Schema;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Numbers;

/**
 * Carries every readable row of a damaged database into a new one of the same format, and keeps the old files. The
 * caller holds the exclusive lock. Moving the old database aside is the point of no return: a crash before it changes
 * nothing, and after one beyond it the next command calls {@link #finish}.
 */
public final class Salvage {
    /** Ends the name of the new database, until that takes the old one's place. */
    public static final String READY = ".salvaged";

    /** @param numbered whether its first column is the row id, which a row's bytes leave out */
    private record Table(String name, List<String> columns, boolean numbered) {}

    private final Folder folder;
    private final String name;
    private final Clock clock;
    private final Feature.Factory features;
    private boolean sawStoreRow;
    private boolean holed;

    public Salvage(Folder folder, String name, Clock clock, Feature.Factory features) {
        this.features = features;
        this.folder = folder;
        this.name = name;
        this.clock = clock;
    }

    /** By its rows, since its header may be what is damaged. A few of format 1 may have come to look tagged. */
    public int format() throws IOException {
        long[] lead = {0};
        eachRow(row -> {
            // The rows of SQLite's own schema and those of indexes say nothing.
            boolean untagged = row.rowId() != 0
                    && !List.of("table", "index")
                            .contains(String.valueOf(row.values().get(0)));
            lead[0] += row.tag() / 100 == -Schema.FORMAT ? 1 : untagged ? -1 : 0;
            return Math.abs(lead[0]) < 100;
        });
        return lead[0] < 0 ? 1 : Schema.FORMAT;
    }

    /** Returns what to tell the user. */
    public String run(int format, String symptom) throws IOException {
        String report;
        try (Sql sql = Schema.begin(folder, name + READY, format)) {
            sql.script("BEGIN");
            Map<Long, Table> tables = tables(sql);
            // Format 1 has no tags. Its tables differ in their number of columns, and all have row ids.
            eachRow(row -> copy(
                    sql,
                    tables.get(
                            format > 1
                                    ? row.tag()
                                    : row.rowId() == 0 ? 0 : row.values().size()),
                    row));
            report = mend(sql, format);
            sql.script("COMMIT");
            if (format == Schema.FORMAT) {
                new Transaction(sql, folder, false, features).write(() -> false, Salvage::review);
            }
            Schema.seal(sql, folder.resolve(name + READY));
        } catch (IOException | SqlError e) {
            folder.delete(name + READY);
            throw e;
        }
        return "the store was damaged (" + symptom + "). " + report + " " + setAside();
    }

    public boolean wasInterrupted() throws IOException {
        return !folder.has(name) && folder.has(name + READY);
    }

    public String finish() throws IOException {
        return "the store was damaged, and its salvage was interrupted; that is now finished. " + setAside();
    }

    private void eachRow(Predicate<RawRows.RawRow> visitor) throws IOException {
        try (Pages pages = new Pages(folder.resolve(name), folder.resolve(name + "-wal"))) {
            holed = pages.isHoled();
            new RawRows(pages).each(visitor);
        }
    }

    private String setAside() throws IOException {
        String stamp = Folder.DAMAGED
                + clock.now().truncatedTo(ChronoUnit.SECONDS).toString().replaceAll("[-:]", "");
        int earlier = folder.namesStartingWith(stamp).size();
        String kept = earlier == 0 ? stamp : stamp + "." + earlier;
        folder.rename(name, kept);
        folder.rename(name + "-wal", kept + "-wal");
        folder.delete(name + "-shm");
        folder.rename(name + READY, name);
        return "The original is kept as " + folder.resolve(Folder.DAMAGED) + "*; remove it when you no longer need it.";
    }

    /** By tag, or else by number of columns. */
    private static Map<Long, Table> tables(Sql sql) {
        Map<Long, Table> tables = new HashMap<>();
        sql.each(
                """
                SELECT coalesce(max(iif(c.name = 'tag', c.dflt_value, NULL)), count(*)), t.name,
                    group_concat(c.name ORDER BY c.cid), max(c.pk AND c.type = 'INTEGER')
                FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name
                """,
                row -> tables.put(
                                row.number(),
                                new Table(row.text(), List.of(row.text().split(",", -1)), row.flag()))
                        == null);
        return tables;
    }

    /** The schema's types and checks turn away whatever only looks like a row. */
    private boolean copy(Sql sql, @Nullable Table table, RawRows.RawRow row) {
        if (table == null || (table.numbered && row.values().get(0) != null)) {
            return true;
        }
        int count = Math.min(row.values().size(), table.columns.size());
        List<@Nullable Object> values = new ArrayList<>(row.values().subList(0, count));
        if (table.numbered) {
            values.set(0, row.rowId());
        }
        boolean store = table.name.equals("store");
        String columns = String.join(", ", table.columns.subList(0, count));
        try {
            sql.update(
                    (store ? "REPLACE" : "INSERT") + " INTO " + table.name + " (" + columns + ") VALUES (?"
                            + ", ?".repeat(count - 1) + ")",
                    values);
            sawStoreRow |= store;
        } catch (SqlError e) {
            if (e.type() != SqlError.Type.UNEXPECTED) {
                throw e;
            }
        }
        return true;
    }

    /** Parks the damaged, which might otherwise wait for ever for an address, and lets the features rebuild. */
    private static boolean review(Transaction transaction) {
        transaction.events().add(new Event.Salvaged());
        Filter unfinished = Filter.of(Filter.UNFINISHED);
        for (long after = 0; ; ) {
            List<Operation> page = transaction.operations().page(unfinished, after, 50);
            if (page.isEmpty()) {
                return true;
            }
            for (Operation operation : page) {
                String damage = operation.state() == State.PENDING ? operation.damage() : null;
                if (damage != null && operation.unitId() == operation.id()) {
                    transaction.writer().park(operation, Reason.INVALID, damage);
                }
                after = operation.id();
            }
        }
    }

    private String mend(Sql sql, int format) {
        boolean old = format == 1;
        String undelivered = " FROM operation WHERE " + (old ? "true" : "NOT delivered");
        String everyId = "SELECT id FROM operation" + (old ? " UNION ALL SELECT id FROM receipt" : "");
        long expected = sql.number("SELECT sum(parked + " + (old ? "pending + in_flight" : "waiting") + ") FROM kind");
        boolean counted = !holed
                && sql.number("SELECT count(*) FROM kind") > 0
                && sql.number("SELECT count(*)" + undelivered + " AND kind NOT IN (SELECT name FROM kind)") == 0;
        sql.update("DELETE FROM operation WHERE id NOT BETWEEN 1 AND " + Keys.HIGHEST_ID / 2
                + (old ? " OR id IN (SELECT id FROM receipt)" : ""));
        String impossible = " SET last_id = 0 WHERE last_id NOT BETWEEN 0 AND " + Keys.HIGHEST_ID / 2;
        boolean idsKnown = sawStoreRow && !holed && (old || counted);
        idsKnown &= sql.update("UPDATE store" + impossible) + (old ? 0 : sql.update("UPDATE kind" + impossible)) == 0;
        sql.update(
                "UPDATE store SET device = ? WHERE device IS NULL",
                UUID.randomUUID().toString());
        long saved = sql.number("SELECT count(*)" + undelivered);
        if (!counted || saved < expected) {
            // Feeding a lost operation again must store it again. Where that cannot be told from one that left long
            // ago, a repeat under the same key is the lesser harm.
            sql.update("DELETE FROM known_key WHERE operation_id NOT IN (" + everyId + ")");
        }
        // Without the old counters, seconds since 1970 are a safe place to go on from without reusing an id.
        sql.update(
                "UPDATE store SET last_id = max(last_id, ?, ?)",
                idsKnown ? 0 : clock.now().getEpochSecond(),
                sql.number("SELECT max(id) FROM (" + everyId + (old ? ")" : " UNION ALL SELECT last_id FROM kind)")));
        if (!old) {
            Consistency.rebuild(sql, clock.now());
        }
        String lost = !counted
                ? "how many were lost is not known"
                : expected > saved
                        ? expected - saved + " could not be read and " + (expected - saved == 1 ? "is" : "are")
                                + " lost"
                        : "none was lost";
        return "Saved " + Numbers.count(saved, "undelivered operation") + "; " + lost + ".";
    }
}
