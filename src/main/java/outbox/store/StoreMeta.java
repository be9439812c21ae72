package outbox.store;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** What one process leaves for the others: pauses, wakes and the last id. */
public final class StoreMeta {
    /** The paused kinds, each with whether its intake is paused too. The empty kind stands for all. */
    public record Pauses(Map<String, Boolean> kinds) {
        public boolean stopSending(String kind) {
            return kinds.containsKey("") || kinds.containsKey(kind);
        }

        public boolean stopIntake(String kind) {
            return kinds.getOrDefault("", false) || kinds.getOrDefault(kind, false);
        }
    }

    private final Sql sql;

    StoreMeta(Sql sql) {
        this.sql = sql;
    }

    public Pauses pauses() {
        Map<String, Boolean> kinds = new TreeMap<>();
        sql.each("SELECT kind, intake FROM pause", row -> {
            kinds.put(row.text(), row.flag());
            return true;
        });
        return new Pauses(kinds);
    }

    /** A plain pause never reopens an intake that was closed. */
    public void pause(@Nullable String kind, boolean intake) {
        sql.update(
                "INSERT INTO pause VALUES (?1, ?2) ON CONFLICT DO UPDATE SET intake = intake OR ?2",
                requireNonNullElse(kind, ""),
                intake);
    }

    /** Without a kind, lifts every pause. Returns how many it lifted. */
    public int resume(@Nullable String kind) {
        return sql.update("DELETE FROM pause WHERE ?1 IS NULL OR kind = ?1", kind);
    }

    public void wake() {
        sql.update("UPDATE store SET wakes = wakes + 1");
    }

    public long wakes() {
        return sql.number("SELECT wakes FROM store");
    }

    public long lastId() {
        return sql.first("SELECT last_id FROM store", Row::number)
                .orElseThrow(() -> new SqlError("the store's own row is missing"));
    }
}
