package outbox.store.salvage;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** Puts raw rows into the tables of a new database, whose types and checks turn away whatever only looks like a row. */
final class RowCopier {
    /** An operation's row is worth saving without these. {@link Repair} works out the ones that matter. */
    private static final Set<String> DISPENSABLE =
            Set.of("role", "awaits", "target", "address", "gzip_length", "spare");

    private static final String TABLES = """
            SELECT coalesce(max(iif(c.name = 'tag', c.dflt_value, NULL)), count(*)), t.name,
                group_concat(c.name ORDER BY c.cid), max(c.pk AND c.type = 'INTEGER')
            FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' GROUP BY t.name
            """;

    /** @param numbered whether its first column is the row id, which a row's bytes leave out */
    private record Table(String name, List<String> columns, boolean numbered) {}

    private final Sql sql;
    private final Layout layout;

    /** By {@link Layout#markOf mark}. */
    private final Map<Long, Table> tables = new HashMap<>();

    private boolean sawStoreRow;

    RowCopier(Sql sql, Layout layout) {
        this.sql = sql;
        this.layout = layout;
    }

    void copyAll(Pages pages) {
        sql.each(TABLES, row -> {
            long mark = row.number();
            tables.put(mark, new Table(row.text(), List.of(row.text().split(",", -1)), row.flag()));
            return true;
        });
        new RawRows(pages).each(row -> {
            copy(row);
            return true;
        });
    }

    /** Whether the row with the store's own counters was among them. */
    boolean sawStoreRow() {
        return sawStoreRow;
    }

    private void copy(RawRow row) {
        Table table = tables.get(layout.markOf(row));
        if (table == null || (table.numbered && row.values().get(0) != null)) {
            return;
        }
        Map<String, @Nullable Object> values = byColumn(table, row);
        if (table.name.equals("store")) {
            // The script has made one already.
            sawStoreRow |= write("REPLACE", table, values);
        } else if (!write("INSERT", table, values) && values.keySet().removeAll(DISPENSABLE)) {
            write("INSERT", table, values);
        }
    }

    /** A row may have more values than its table has columns, or fewer, if someone has added a column. */
    private static Map<String, @Nullable Object> byColumn(Table table, RawRow row) {
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        for (int i = 0; i < Math.min(row.values().size(), table.columns.size()); i++) {
            values.put(table.columns.get(i), row.values().get(i));
        }
        if (table.numbered) {
            values.put(table.columns.get(0), row.rowId());
        }
        return values;
    }

    /** False if the table refuses the row. */
    private boolean write(String verb, Table table, Map<String, @Nullable Object> values) {
        String columns = String.join(", ", values.keySet());
        String marks = "?" + ", ?".repeat(values.size() - 1);
        try {
            sql.update(
                    verb + " INTO " + table.name + " (" + columns + ") VALUES (" + marks + ")",
                    values.values().toArray());
            return true;
        } catch (SqlError e) {
            if (e.type() != SqlError.Type.UNEXPECTED) {
                throw e;
            }
            return false;
        }
    }
}
