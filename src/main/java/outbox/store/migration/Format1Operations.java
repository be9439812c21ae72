package outbox.store.migration;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.BatchFormat;
import outbox.model.Checksum;
import outbox.model.Lane;
import outbox.request.Content;
import outbox.request.Headers;
import outbox.store.files.BodyFiles;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.util.Failure;

/**
 * Moves the undelivered operations of format 1 into format 2. Each makes its batch, lane, claim and counts as it
 * arrives, so those are right even where a salvage has lost rows.
 */
final class Format1Operations {
    /** Format 2 keeps a larger body in a file. */
    private static final int INLINE_BYTES = 32 << 10;

    /** For a claim whose lane has lost its row, and so its lease. */
    private static final long LEASE_MILLIS = 60_000;

    private static final String PROGRESS =
            "attempts, last_attempt_at, last_status, last_error, history, unanswered_at, risk_accepted, reply";

    /** Format 1 counted an attempt as it began, and format 2 counts it as it ends. */
    private static final String OLD_PROGRESS = PROGRESS.replace("attempts", "attempts - (state = 'in_flight')");

    private record Old(long id, String key, Lane lane, Content content, long bodyChecksum, boolean inFlight) {}

    private record OldBatch(String key, long size, String format) {}

    private final Mover mover;
    private final Sql sql;

    Format1Operations(Mover mover) {
        this.mover = mover;
        sql = mover.sql;
    }

    void moveAll() throws IOException {
        String size = "coalesce(body_length, 0) + length(url) + length(headers) + coalesce(length(reply), 0)";
        mover.move(
                new Mover.Table("operation", "id", size),
                this::copy,
                slice -> slice.update("DELETE FROM old.chunk WHERE operation_id IN (SELECT id FROM slice)"));
    }

    private void copy(Mover.Slice slice) throws IOException {
        String uncopied = "SELECT id FROM slice WHERE id NOT IN (SELECT id FROM main.operation) ORDER BY id";
        for (long id : slice.list(uncopied, Row::number)) {
            Old old = read(id);
            Long batch = joinBatch(id);
            insert(old, batch, slice.bodyFiles);
            count(id);
            joinLane(id);
            if (old.inFlight) {
                claim(old, batch == null ? id : batch);
            }
        }
    }

    private Old read(long id) {
        String query = """
                SELECT key, kind, grp, method, url, headers, body_length, body, checksum, state = 'in_flight'
                FROM old.operation WHERE id = ?
                """;
        return sql.first(query, row -> read(id, row), id).orElseThrow();
    }

    private Old read(long id, Row row) {
        String key = row.text();
        Lane lane = new Lane(row.text(), row.text());
        Content content = new Content(
                row.text(), row.text(), new Headers(row.text()), body(id, row.numberOrNull(), row.bytesOrNull()));
        return new Old(id, key, lane, content, row.number(), row.flag());
    }

    /** A large body was in chunks, of which a salvage may have lost some. */
    private @Nullable Body body(long id, @Nullable Long length, byte @Nullable [] inline) {
        if (inline != null) {
            return Body.of(inline);
        }
        if (length == null) {
            return null;
        }
        String query = "SELECT rowid, length(bytes) FROM old.chunk WHERE operation_id = ? ORDER BY position";
        return Body.join(sql.list(query, row -> new Chunk(sql, row.number(), row.number()), id));
    }

    /** Returns the id of the operation's batch, which is that of its first member; null if it has none. */
    private @Nullable Long joinBatch(long id) {
        String query =
                "SELECT batch_key, batch_size, batch_frame FROM old.operation WHERE id = ? AND batch_key NOT NULL";
        OldBatch batch = sql.first(query, Format1Operations::readBatch, id).orElse(null);
        if (batch == null) {
            return null;
        }
        String begun = "SELECT id FROM main.batch b JOIN main.operation USING (id) WHERE b.key = ? AND NOT delivered";
        long first = sql.first(begun, Row::number, batch.key).orElse(id);
        sql.update(
                "REPLACE INTO main.batch (id, last, key, size, format, copy, " + PROGRESS + ")"
                        + " SELECT ?1, id, ?3, ?4, ?5, hex(?3 || ?5), " + OLD_PROGRESS
                        + " FROM old.operation WHERE id = ?2",
                first,
                id,
                batch.key,
                batch.size,
                batch.format);
        return first;
    }

    /** A frame that is damaged gives a size that no batch has, and the runner then breaks the batch up. */
    private static OldBatch readBatch(Row row) {
        String key = row.text();
        long size = row.number();
        try {
            return new OldBatch(key, size, BatchFormat.parse(row.text()).text());
        } catch (Failure damaged) {
            return new OldBatch(key, 0, "lines::");
        }
    }

    private void insert(Old old, @Nullable Long batch, BodyFiles files) throws IOException {
        Body body = old.content.body();
        Long length = null;
        Long file = null;
        byte[] inline = null;
        if (body != null && body.length() > INLINE_BYTES) {
            length = body.length();
            file = files.add(body);
            sql.update("UPDATE main.store SET file_bytes = file_bytes + ?", length);
        } else if (body != null) {
            length = body.length();
            inline = body.bytes();
        }
        // The old checksum of the body stays, so that a body that was damaged still is.
        long checksum =
                Checksum.of(old.key, old.lane, old.content, old.bodyChecksum).request();
        String same = "id, key, kind, grp, origin, method, url, headers, json, enqueued_at, ttl, ttl_waived,"
                + " ttl_restarted_at, parked_reason";
        // The row of a batch speaks for its members.
        String progress = batch == null ? OLD_PROGRESS : "0, NULL, NULL, NULL, '', NULL, 0, NULL";
        sql.update(
                "INSERT INTO main.operation (" + same + ", " + PROGRESS
                        + ", superseded, body_checksum, checksum, batch, body_length, body_file, body)"
                        + " SELECT " + same + ", " + progress + ", iif(superseded, id, 0), checksum, id + ?, ?, ?, ?, ?"
                        + " FROM old.operation WHERE id = ?",
                checksum,
                batch,
                length,
                file,
                inline,
                old.id);
    }

    private void count(long id) {
        sql.update("""
                INSERT INTO main.kind (name, waiting, parked, bytes, last_id)
                SELECT kind, NOT parked, parked, coalesce(body_length, 0), id FROM main.operation WHERE id = ?
                ON CONFLICT DO UPDATE SET waiting = waiting + excluded.waiting, parked = parked + excluded.parked,
                    bytes = bytes + excluded.bytes, last_id = excluded.last_id
                """, id);
    }

    /** The operations arrive oldest first, so the first that waits is its lane's head. */
    private void joinLane(long id) {
        sql.update("""
                INSERT OR IGNORE INTO main.lane (kind, grp, origin, head, next, stage)
                SELECT kind, grp, origin, id, id,
                    iif(EXISTS (SELECT 1 FROM main.operation WHERE kind = o.kind AND grp = o.grp AND parked = 1),
                        'behind', 'free')
                FROM main.operation o WHERE id = ? AND NOT parked
                """, id);
    }

    /** In format 2 only the lane says what is in flight, and a write supersedes the parked ones as it leaves. */
    private void claim(Old old, long unit) {
        long at = sql.number("SELECT last_attempt_at FROM old.operation WHERE id = ?", old.id);
        sql.update("""
                UPDATE main.lane SET (stage, claimed, claimed_at, lease_until, lease_length) = ('claimed', ?1, ?2, ?2 + ?3, ?3)
                WHERE kind = ?4 AND grp = ?5 AND claimed IS NULL
                """, unit, at, LEASE_MILLIS, old.lane);
        if (old.content.overwrites()) {
            sql.update("""
                    UPDATE main.operation SET superseded = ?
                    WHERE kind = ? AND grp = ? AND url = ? AND parked = 1 AND superseded = 0
                        AND method IN ('PUT', 'PATCH', 'DELETE')
                    """, old.id, old.lane, old.content.url());
        }
    }

    private record Chunk(Sql sql, long rowId, long length) implements Body {
        @Override
        public InputStream open() {
            return new ByteArrayInputStream(sql.first("SELECT bytes FROM old.chunk WHERE rowid = ?", Row::bytes, rowId)
                    .orElseThrow());
        }
    }
}
