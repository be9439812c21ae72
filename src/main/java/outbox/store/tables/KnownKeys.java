package outbox.store.tables;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.model.KeyTrace;
import outbox.model.Keys;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Removal;
import outbox.request.Content;
import outbox.request.Secrets;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** The keys that callers gave, which stay known after their operation has left. */
public final class KnownKeys {
    /**
     * The operation that has a key.
     *
     * @param same whether the content offered now is the content that the key was first used for
     * @param discarded if it was discarded or dropped, the checksum of its request
     */
    public record Use(long id, boolean same, @Nullable Long discarded) {}

    public static final int KEPT = 1_000_000;

    private final Transaction transaction;
    private final Sql sql;

    KnownKeys(Transaction transaction) {
        this.transaction = transaction;
        sql = transaction.sql;
    }

    /** An earlier use of {@code key} in the lane's kind, whether a caller gave it then or it was generated. */
    public Optional<Use> use(Lane lane, String key, String contentHash, Content content) {
        Optional<Use> given = sql.first(
                "SELECT operation_id, content_hash = ?, iif(removal <> 'replaced', checksum, NULL) FROM known_key WHERE key = ? AND kind = ?",
                row -> new Use(row.number(), row.flag(), row.numberOrNull()),
                contentHash,
                key,
                lane.kind());
        long id = Keys.idIn(key);
        if (given.isPresent() || id == 0 || id > transaction.meta().lastId()) {
            return given;
        }
        // No hash is kept for a generated key, and a receipt has only the masked URL and the checksum.
        return transaction
                .operations()
                .find(id)
                .filter(old -> old.key().equals(key) && old.lane().kind().equals(lane.kind()))
                .map(old -> new Use(
                        id,
                        old.lane().equals(lane)
                                && old.content().method().equals(content.method())
                                && Secrets.maskUrl(old.content().url()).equals(Secrets.maskUrl(content.url()))
                                && old.checksum().body()
                                        == content.bodyOrEmpty().checksum(),
                        null));
    }

    /** Zero if the kind knows no such key. */
    public long idOf(String kind, String key) {
        return sql.number("""
                SELECT id FROM operation WHERE id = ?3 AND key = ?1 AND kind = ?2
                UNION ALL SELECT operation_id FROM known_key WHERE key = ?1 AND kind = ?2
                """, key, kind, Keys.idIn(key));
    }

    /** The operation that has the file of a move that was cut short; zero for none. */
    public long movedAs(String name) {
        return sql.number("SELECT id FROM move JOIN operation ON id = operation_id WHERE name = ?", name);
    }

    /** Whether the file of this move was stored, whatever has become of its operation since. */
    public boolean hasMove(String name) {
        return sql.number("SELECT count(*) FROM move WHERE name = ?", name) > 0;
    }

    /** The names of unfinished moves between the two, in order. */
    public List<String> movesBetween(String after, String before, int most) {
        return sql.list(
                "SELECT name FROM move WHERE name > ? AND name < ? ORDER BY name LIMIT ?",
                Row::text,
                after,
                before,
                most);
    }

    public void beginMove(String name, long id) {
        sql.update("REPLACE INTO move (name, operation_id) VALUES (?, ?)", name, id);
    }

    public boolean endMove(String name) {
        return sql.update("DELETE FROM move WHERE name = ?", name) > 0;
    }

    public List<KeyTrace> traces(String key) {
        return sql.list(
                "SELECT operation_id, kind, removal FROM known_key WHERE key = ?",
                row -> new KeyTrace(row.number(), row.text(), row.constantOrNull(Removal.values())),
                key);
    }

    public Optional<String> contentHash(Operation operation) {
        return sql.first(
                "SELECT content_hash FROM known_key WHERE key = ? AND kind = ?",
                Row::text,
                operation.key(),
                operation.lane().kind());
    }

    public void add(Operation operation, String contentHash) {
        sql.update(
                "REPLACE INTO known_key (key, kind, content_hash, operation_id) VALUES (?, ?, ?, ?)",
                operation.key(),
                operation.lane().kind(),
                contentHash,
                operation.id());
    }

    /**
     * Forgets up to {@code most} keys past the limit, but none whose operation is still here. Says whether there may be
     * more.
     */
    public boolean prune(int kept, int most) {
        return sql.update("""
                DELETE FROM known_key WHERE sequence IN (SELECT sequence FROM known_key
                    WHERE sequence <= (SELECT max(sequence) FROM known_key) - ?
                    AND NOT EXISTS (SELECT 1 FROM operation WHERE id = operation_id AND NOT delivered) LIMIT ?)
                """, kept, most) == most;
    }

    /** Before an operation or its batch is removed. */
    void remove(Operation operation, Removal removal) {
        sql.update(
                "UPDATE known_key SET (removal, checksum) = (?7, sum) FROM (SELECT id, coalesce(first_key, key) first,"
                        + " checksum - id sum FROM operation INDEXED BY in_lane WHERE " + Members.UNIT
                        + ") WHERE key = first AND kind = ?1 AND operation_id = id",
                Members.unit(operation),
                removal);
    }
}
