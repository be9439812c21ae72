package outbox.store;

import java.util.HashMap;
import java.util.Map;
import outbox.model.Destination;
import outbox.policy.DestinationHealth;
import outbox.store.sqlite.Sql;

/** The trouble that each destination is in. */
public final class Destinations {
    private final Sql sql;
    private final Map<Destination, DestinationHealth> seen = new HashMap<>();

    Destinations(Sql sql) {
        this.sql = sql;
    }

    public DestinationHealth trouble(Destination destination) {
        return seen.computeIfAbsent(destination, this::read);
    }

    private DestinationHealth read(Destination destination) {
        return sql.first(
                        """
                SELECT failures, backoff_until, backoff_length, floor_until, floor_length, why, portal,
                    refusing_since, retries, retries_group
                FROM destination WHERE kind = ? AND origin = ?
                """,
                        row -> new DestinationHealth(
                                row.integer(),
                                row.deadline(),
                                row.deadline(),
                                row.text(),
                                row.flag(),
                                row.instantOrNull(),
                                row.integer(),
                                row.textOrNull()),
                        destination.kind(),
                        destination.origin())
                .orElse(DestinationHealth.NONE);
    }

    public void set(Destination destination, DestinationHealth trouble) {
        seen.put(destination, trouble);
        sql.update("DELETE FROM destination WHERE kind = ? AND origin = ?", destination.kind(), destination.origin());
        if (!trouble.isNone()) {
            sql.update(
                    "INSERT INTO destination VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    destination.kind(),
                    destination.origin(),
                    trouble.failures(),
                    trouble.backoff().until(),
                    trouble.backoff().length(),
                    trouble.floor().until(),
                    trouble.floor().length(),
                    trouble.why(),
                    trouble.portal(),
                    trouble.refusingSince(),
                    trouble.retries(),
                    trouble.retriesGroup());
        }
    }
}
