package outbox.store.tables;

import java.util.HashMap;
import java.util.Map;
import outbox.model.Destination;
import outbox.policy.DestinationHealth;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** How each destination has been answering. */
public final class Destinations {
    private static final String COLUMNS = """
            failures, backoff_until, backoff_length, floor_until, floor_length, why, portal, refusing_since, retries,
            retries_group""";

    private final Sql sql;
    private final Map<Destination, DestinationHealth> seen = new HashMap<>();

    Destinations(Sql sql) {
        this.sql = sql;
    }

    public DestinationHealth health(Destination destination) {
        String query = "SELECT " + COLUMNS + " FROM destination WHERE kind = ? AND origin = ?";
        return seen.computeIfAbsent(
                destination,
                any -> sql.first(query, Destinations::read, destination).orElse(DestinationHealth.NONE));
    }

    public void set(Destination destination, DestinationHealth health) {
        seen.put(destination, health);
        if (health.isNone()) {
            sql.update("DELETE FROM destination WHERE kind = ? AND origin = ?", destination);
            return;
        }
        sql.update(
                "REPLACE INTO destination (kind, origin, " + COLUMNS + ") VALUES (?" + ", ?".repeat(11) + ")",
                destination,
                health.failures(),
                health.backoff(),
                health.floor(),
                health.why(),
                health.portal(),
                health.refusingSince(),
                health.retries(),
                health.retriesGroup());
    }

    private static DestinationHealth read(Row row) {
        return new DestinationHealth(
                row.integer(),
                row.deadline(),
                row.deadline(),
                row.text(),
                row.flag(),
                row.instantOrNull(),
                row.integer(),
                row.textOrNull());
    }
}
