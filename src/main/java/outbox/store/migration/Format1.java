package outbox.store.migration;

import java.io.IOException;
import outbox.store.migration.Mover.Table;
import outbox.store.salvage.Layout;
import outbox.store.salvage.RawRow;
import outbox.store.sqlite.Sql;

/**
 * Format 1, which 0.1.0 wrote, and the step to format 2. In format 1 a receipt has a table of its own, each member of a
 * batch repeats the batch's progress, and a large body is in chunks.
 *
 * <p>Release 0.2.0 took the same step in the same order, so this also finishes a step that 0.2.0 began.
 */
final class Format1 implements OldFormat, Layout {
    @Override
    public int number() {
        return 1;
    }

    @Override
    public Layout layout() {
        return this;
    }

    @Override
    public String lockFile() {
        return "outbox.lock";
    }

    /** A body in chunks is in the old file until all of it is in a file of its own. */
    @Override
    public long roomNeeded(Sql old) {
        return old.number("SELECT max(body_length) FROM operation WHERE body IS NULL");
    }

    /** Rows have no tags. Every table has row ids, and no two have the same number of columns. */
    @Override
    public long markOf(RawRow row) {
        return row.rowId() == 0 ? 0 : row.values().size();
    }

    @Override
    public Layout.Queries queries() {
        return new Layout.Queries(
                "SELECT id, kind FROM operation",
                "SELECT sum(pending + in_flight + parked) FROM kind",
                "SELECT id FROM operation UNION ALL SELECT id FROM receipt",
                "SELECT id FROM receipt",
                /* kindsKnowLastId= */ false);
    }

    @Override
    public void moveRows(Mover mover) throws IOException {
        mover.move(new Table("store", "id"), """
                UPDATE main.store SET (last_id, device, session, session_used_at) = (max(store.last_id, slice.last_id),
                    coalesce(slice.device, store.device), slice.session, slice.session_used_at)
                FROM slice
                """);
        // The counts of what is undelivered grow as the operations move.
        mover.moveAsTheyAre(
                new Table("kind", "id"), "name, delivered, dropped, last_delivery_at, turn, rate_until, rate_length");
        mover.moveAsTheyAre(new Table("pause", "rowid"), "kind, intake");
        moveDestinations(mover);
        mover.moveAsTheyAre(new Table("known_key", "sequence"), "sequence, key, kind, content_hash, operation_id");
        moveReceipts(mover);
        new Format1Operations(mover).moveAll();
        moveLanes(mover);
        markDiscardedKeys(mover.sql);
    }

    private static void moveDestinations(Mover mover) throws IOException {
        mover.move(new Table("destination", "id"), """
                REPLACE INTO main.destination (kind, origin, failures, backoff_until, backoff_length, floor_until,
                    floor_length, since, why, streak, streak_group, portal, copy)
                SELECT kind, origin, failures, backoff_until, backoff_length, floor_until, floor_length, refusing_since,
                    why, retries, retries_group, iif(portal, 'page', ''), hex(iif(portal, ' page', ' '))
                FROM slice
                """);
    }

    /** A receipt knew only the key of its batch, so each gets a batch of its own. */
    private static void moveReceipts(Mover mover) throws IOException {
        mover.move(new Table("receipt", "sequence", "length(url) + length(reply)"), """
                INSERT OR IGNORE INTO main.batch (id, last, key, size, format, copy, attempts, last_attempt_at,
                    last_status, history, reply)
                SELECT id, id, batch_key, 0, 'lines::', hex(batch_key || 'lines::'), attempts, delivered_at,
                    status, history, reply
                FROM slice WHERE batch_key NOT NULL
                """, """
                INSERT OR IGNORE INTO main.operation (id, key, kind, grp, origin, receipt, batch, enqueued_at, method,
                    url, headers, checksum, body_checksum, attempts, last_attempt_at, last_status, history, reply)
                SELECT id, key, kind, grp, '', sequence, iif(batch_key IS NULL, NULL, id), enqueued_at, method,
                    url, headers, 0, checksum, attempts, delivered_at, status, history, iif(batch_key IS NULL, reply, NULL)
                FROM slice
                """);
    }

    /**
     * The operations have made their lanes and claims, which lack only their waits. A claimed lane's hold is its lease.
     */
    private static void moveLanes(Mover mover) throws IOException {
        mover.move(new Table("lane", "rowid"), """
                INSERT INTO main.lane (kind, grp, stage, origin, turn, hold_until, hold_length, backoff_until, backoff_length)
                SELECT kind, grp, 'empty', '', turn, hold_until, hold_length, backoff_until, backoff_length
                FROM slice WHERE true
                ON CONFLICT DO UPDATE SET turn = excluded.turn,
                    (backoff_until, backoff_length) = (excluded.backoff_until, excluded.backoff_length),
                    hold_until = iif(claimed, 0, excluded.hold_until), hold_length = iif(claimed, 0, excluded.hold_length),
                    lease_until = iif(claimed, excluded.hold_until, 0), lease_length = iif(claimed, excluded.hold_length, 0)
                """);
    }

    /** Format 1 did not say how an operation had left. Where no receipt has been pruned, one without was discarded. */
    private static void markDiscardedKeys(Sql sql) {
        sql.script("""
                UPDATE main.known_key SET (removal, checksum) = ('discarded', -1)
                WHERE operation_id NOT IN (SELECT id FROM main.operation)
                    AND kind IN (SELECT name FROM main.kind WHERE delivered =
                        (SELECT count(*) FROM main.operation o WHERE o.kind = name AND o.delivered))
                """);
    }
}
