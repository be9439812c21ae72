package outbox.store.tables;

import org.jspecify.annotations.Nullable;
import outbox.model.Lane;
import outbox.policy.LaneOrder;
import outbox.store.sqlite.Sql;

/**
 * A lane's waiting operations.
 *
 * @param oldest none is older, which spares a search the lane's receipts; zero if none waits
 */
record LaneQueue(Sql sql, Lane lane, long oldest) implements LaneOrder.Queue {
    private static final String FIRST = """
            SELECT id, origin, awaits, EXISTS (SELECT 1 FROM operation INDEXED BY in_lane
                WHERE kind = ?1 AND grp = ?2 AND parked = 1 AND id < oldest.id)
            FROM operation oldest INDEXED BY in_lane
            WHERE kind = ?1 AND grp = ?2 AND parked = 0 AND id >= ?3 AND delivered = 0
            """;

    @Override
    public LaneOrder.@Nullable Waiting head() {
        return first(FIRST + "ORDER BY id LIMIT 1", oldest);
    }

    /** Neither the members of a batch that begins earlier count, nor those that await another. */
    @Override
    public LaneOrder.@Nullable Waiting from(long id) {
        return first(FIRST + "AND coalesce(batch, id) >= ?3 AND NOT awaits ORDER BY id LIMIT 1", Math.max(oldest, id));
    }

    private LaneOrder.@Nullable Waiting first(String query, long id) {
        if (oldest == 0) {
            return null;
        }
        return sql.first(
                        query, row -> new LaneOrder.Waiting(row.number(), row.text(), row.flag(), row.flag()), lane, id)
                .orElse(null);
    }
}
