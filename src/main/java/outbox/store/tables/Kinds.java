package outbox.store.tables;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.KindCounts;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** Each kind's running counts and rate. Changes gather in memory, and are written once, before the commit. */
public final class Kinds {
    private static final String COLUMNS =
            "waiting, parked, bytes, delivered, dropped, last_id, last_delivery_at, last_address, turn, rate_until, rate_length, sent_bytes";

    private static final class Entry {
        KindCounts counts = KindCounts.NONE;
        long lastId;

        @Nullable
        Instant lastDeliveryAt;

        long lastAddress;
        long turn;
        long sentBytes;
        Deadline rate = Deadline.NONE;
        boolean changed;
    }

    private final Sql sql;
    private final Map<String, Entry> seen = new HashMap<>();

    Kinds(Sql sql) {
        this.sql = sql;
    }

    public List<String> names() {
        flush();
        return sql.list("SELECT name FROM kind ORDER BY name", Row::text);
    }

    /** Pending or in flight, in these kinds, or with none in all. */
    public long waiting(Set<String> kinds) {
        flush();
        if (kinds.isEmpty()) {
            return sql.number("SELECT sum(waiting) FROM kind");
        }
        long total = 0;
        for (String kind : kinds) {
            total += counts(kind).waiting();
        }
        return total;
    }

    public KindCounts counts(String kind) {
        return entry(kind).counts;
    }

    public @Nullable Instant lastDeliveryAt(String kind) {
        return entry(kind).lastDeliveryAt;
    }

    /** No request may start before this ends. */
    public Deadline rate(String kind) {
        return entry(kind).rate;
    }

    public void setRate(String kind, Deadline rate) {
        change(kind).rate = rate;
    }

    /** On the wire, in both directions. */
    public long sentBytes(String kind) {
        return entry(kind).sentBytes;
    }

    public void addSentBytes(String kind, long bytes) {
        change(kind).sentBytes += bytes;
    }

    long nextTurn(String kind) {
        return ++change(kind).turn;
    }

    void add(String kind, KindCounts more) {
        change(kind).counts = counts(kind).plus(more);
    }

    void setLastId(String kind, long id) {
        change(kind).lastId = id;
    }

    long lastAddress(String kind) {
        return entry(kind).lastAddress;
    }

    void setLastDelivery(String kind, Instant time, long address) {
        change(kind).lastAddress = address;
        change(kind).lastDeliveryAt = time;
    }

    void flush() {
        for (Map.Entry<String, Entry> named : seen.entrySet()) {
            Entry entry = named.getValue();
            KindCounts counts = entry.counts;
            if (entry.changed) {
                sql.update(
                        "INSERT INTO kind (name, " + COLUMNS
                                + ") VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)"
                                + " ON CONFLICT DO UPDATE SET (" + COLUMNS
                                + ") = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13)",
                        named.getKey(),
                        counts.waiting(),
                        counts.parked(),
                        counts.bytes(),
                        counts.delivered(),
                        counts.dropped(),
                        entry.lastId,
                        entry.lastDeliveryAt,
                        entry.lastAddress,
                        entry.turn,
                        entry.rate,
                        entry.sentBytes);
            }
        }
        seen.clear();
    }

    private Entry change(String kind) {
        Entry entry = entry(kind);
        entry.changed = true;
        return entry;
    }

    private Entry entry(String kind) {
        return seen.computeIfAbsent(
                kind,
                name -> sql.first("SELECT " + COLUMNS + " FROM kind WHERE name = ?", Kinds::read, name)
                        .orElseGet(Entry::new));
    }

    private static Entry read(Row row) {
        Entry entry = new Entry();
        entry.counts = new KindCounts(row.number(), row.number(), row.number(), row.number(), row.number());
        entry.lastId = row.number();
        entry.lastDeliveryAt = row.instantOrNull();
        entry.lastAddress = row.number();
        entry.turn = row.number();
        entry.rate = row.deadline();
        entry.sentBytes = row.number();
        return entry;
    }
}
