package outbox.store.tables;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.model.Keys;
import outbox.model.Pauses;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.sqlite.SqlError;

/** What belongs to the store as a whole: its ids, its pauses and its session. */
public final class StoreMeta {
    private static final Duration SESSION_IDLE = Duration.ofMinutes(30);

    private final Sql sql;
    private @Nullable Pauses pauses;
    private long lastId = -1;
    private boolean crossChecked;
    private @Nullable String deviceName;

    StoreMeta(Sql sql) {
        this.sql = sql;
    }

    public Pauses pauses() {
        if (pauses == null) {
            Map<String, Boolean> kinds = new TreeMap<>();
            sql.list("SELECT kind, intake FROM pause", row -> kinds.put(row.text(), row.flag()) == null);
            pauses = new Pauses(kinds);
        }
        return pauses;
    }

    /** The empty kind stands for all. A plain pause never reopens an intake that was closed. */
    public void pause(String kind, boolean intake) {
        pauses = null;
        sql.update(
                "INSERT INTO pause (kind, intake) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET intake = intake OR ?2",
                kind,
                intake);
    }

    /** The empty kind lifts every pause. Returns how many it lifted. */
    public int resume(String kind) {
        pauses = null;
        return sql.update("DELETE FROM pause WHERE ? IN ('', kind)", kind);
    }

    /** The row that a repeat found may be from a process killed before its sync, so a repeat is synced too. */
    public void noteRepeat() {
        sql.update("UPDATE store SET repeats = repeats + 1");
    }

    /** The highest id ever given. */
    public long lastId() {
        if (lastId < 0) {
            lastId = sql.first(
                            "SELECT max(last_id, coalesce((SELECT max(id) FROM operation), 0)) FROM store", Row::number)
                    .orElseThrow(() -> new SqlError("the store's own row is missing"));
        }
        return lastId;
    }

    /** Each kind has its own last id too, so that no one damaged number lets an id be used twice. */
    public long nextId() {
        if (!crossChecked) {
            crossChecked = true;
            used(sql.number("SELECT max(last_id) FROM kind"));
        }
        if (lastId >= Keys.HIGHEST_ID) {
            throw new SqlError("its last id is impossible");
        }
        return lastId + 1;
    }

    /** The name that this process was given for the device, or else the id that was minted with the store. */
    public String device() {
        return deviceName != null
                ? deviceName
                : sql.first("SELECT device FROM store", Row::text).orElseThrow();
    }

    /** Null if this process was given none. */
    public @Nullable String deviceName() {
        return deviceName;
    }

    /** For this transaction only. A name is never stored, since a store may be cloned. */
    public void nameDevice(@Nullable String name) {
        deviceName = name;
    }

    /** The current session, which this call keeps alive. */
    public String session(Instant now, RandomGenerator random) {
        String renew =
                "UPDATE store SET session = iif(abs(?1 - session_used_at) < ?2, session, ?3), session_used_at = ?1";
        sql.update(renew, now, SESSION_IDLE, Keys.random(random));
        return sql.first("SELECT session FROM store", Row::text).orElseThrow();
    }

    void used(long id) {
        lastId = Math.max(lastId(), id);
    }

    /** Before rows are deleted, since one of them may be all that shows the last id. */
    void saveLastId() {
        sql.update("UPDATE store SET last_id = ?1 WHERE last_id < ?1", lastId());
    }
}
