package outbox.store.migration;

import java.io.IOException;
import outbox.store.migration.Mover.Table;
import outbox.store.salvage.Layout;
import outbox.store.sqlite.Sql;

/**
 * Format 2, which 0.2.0 wrote, and the step to format 3. Format 3 names what format 2 left to be inferred from a
 * request, and has another rule for outages. Every statement names its columns, so the rest take their defaults.
 */
final class Format2 implements OldFormat {
    // Bytes, with a margin. Each new column takes one, and format 3 indexes writes and operations that were tried.
    private static final int GROWTH_OF_A_ROW = 8;
    private static final int GROWTH_OF_A_WRITE = 40;
    private static final int GROWTH_IF_TRIED = 12;

    @Override
    public int number() {
        return 2;
    }

    @Override
    public Layout layout() {
        return Layout.tagged(2);
    }

    @Override
    public String lockFile() {
        return "outbox.locks";
    }

    @Override
    public long roomNeeded(Sql old) {
        String query = """
                SELECT sum(? + iif(method IN ('PUT', 'PATCH', 'DELETE'), ?, 0) + iif(attempts AND NOT delivered, ?, 0))
                FROM operation
                """;
        return old.number(query, GROWTH_OF_A_ROW, GROWTH_OF_A_WRITE, GROWTH_IF_TRIED);
    }

    @Override
    public void moveRows(Mover mover) throws IOException {
        Format2Operations operations = new Format2Operations(mover);
        operations.learnAddresses();

        mover.moveAsTheyAre(
                new Table("store", "id"),
                "id, last_id, file_bytes, refused_bytes, repeats, device, session, session_used_at");
        mover.moveAsTheyAre(new Table("kind", "name"), """
                name, waiting, parked, bytes, delivered, dropped, sent_bytes, last_id, last_delivery_at, last_address,
                turn, rate_until, rate_length
                """);
        operations.translateLastAddresses();
        mover.moveAsTheyAre(new Table("pause", "kind"), "kind, intake");
        // An attempt in flight was charged as it left. Its runner is gone, so the charge stands and needs no
        // reservation.
        mover.moveAsTheyAre(new Table("spending", "kind"), "kind, ledger");
        mover.moveAsTheyAre(new Table("move", "name"), "name, operation_id");
        moveDestinations(mover);
        mover.moveAsTheyAre(
                new Table("known_key", "sequence"),
                "sequence, key, kind, content_hash, operation_id, removal, checksum");
        mover.moveAsTheyAre(new Table("batch", "id", "coalesce(length(reply), 0)"), """
                id, last, key, size, format, copy, attempts, last_attempt_at, last_status, last_error, unanswered_at,
                risk_accepted, history, failures, reply, reply_head
                """);
        operations.moveAll();
        moveLanes(mover);
        mover.moveAsTheyAre(new Table("link", "id"), "id, parent, follower");
        mover.moveAsTheyAre(
                new Table("recheck", "parent", "coalesce(length(reply), 0)"), "parent, done, reply_head, reply");
        mover.moveAsTheyAre(new Table("whole_reply", "position", "length(body)"), "position, unit, body");
    }

    /**
     * The waits and the streak carry over. The evidence starts afresh, so no failure from before the step can put an
     * operation at fault. What format 2 called failures are backoffs.
     */
    private static void moveDestinations(Mover mover) throws IOException {
        String same = """
                kind, origin, backoff_until, backoff_length, floor_until, floor_length, since, why, streak, streak_group,
                announced, reply_types, portal, copy, stalled
                """;
        mover.move(
                new Table("destination", "kind, origin"),
                "REPLACE INTO main.destination (backoffs, " + same + ") SELECT failures, " + same + " FROM slice");
    }

    /**
     * A lane starts again from its oldest operation. It keeps its waits and its claim, and remembers since when it has
     * been failing and how far it has tried.
     */
    private static void moveLanes(Mover mover) throws IOException {
        String same = """
                kind, grp, stage, head, turn, hold_until, hold_length, backoff_until, backoff_length,
                claimed, claimed_at, lease_until, lease_length, failing_since
                """;
        mover.move(new Table("lane", "kind, grp"), """
                REPLACE INTO main.lane (next, origin, tried_up_to, round, %1$s)
                SELECT head,
                    coalesce((SELECT origin FROM main.operation WHERE id = head), origin),
                    iif(failing_since IS NULL, 0, max(head, coalesce(frontier, 0) - 1)),
                    iif(failing_since IS NULL, 0, coalesce(round, 0)),
                    %1$s
                FROM slice
                """.formatted(same));
    }
}
