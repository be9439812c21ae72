package outbox.store.tables;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Appearance;
import outbox.model.Destination;
import outbox.policy.DestinationHealth;
import outbox.policy.Evidence;
import outbox.policy.Streak;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;

/** How each destination has been answering. */
public final class Destinations {
    private static final String COLUMNS = """
            backoffs, backoff_until, backoff_length, floor_until, floor_length, tries, since, why, streak, streak_group,
            announced, failures, proven, forgiven, reply_types, portal""";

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

    /** Writes only what differs, so that a delivery to a healthy destination costs no page. */
    public void set(Destination destination, DestinationHealth health) {
        List<@Nullable Object> values = values(health);
        if (!values.equals(values(health(destination)))) {
            sql.update(
                    "REPLACE INTO destination (kind, origin, " + COLUMNS + ", copy, stalled) VALUES (?"
                            + ", ?".repeat(17) + ", hex(?17 || ' ' || ?18),"
                            + " ?9 NOT NULL AND EXISTS (SELECT 1 FROM destination WHERE kind = ?1 AND origin = ?2 AND stalled))",
                    destination,
                    values);
        }
        seen.put(destination, health);
    }

    /** Of those in trouble that have not been reported as stalled, the {@code most} whose trouble began first. */
    public List<Destination> longestInTrouble(int most) {
        String query =
                "SELECT kind, origin FROM destination INDEXED BY in_trouble WHERE since IS NOT NULL AND stalled = 0 ORDER BY since LIMIT ?";
        return sql.list(query, row -> new Destination(row.text(), row.text()), most);
    }

    /** It lasts until the destination accepts again. */
    public void markStalled(Destination destination) {
        sql.update("UPDATE destination SET stalled = 1 WHERE kind = ? AND origin = ?", destination);
    }

    /** For one that nothing waits for, so that its next trouble counts from its own start. */
    public void forgetSince(Destination destination) {
        sql.update("UPDATE destination SET since = NULL WHERE kind = ? AND origin = ?", destination);
        seen.remove(destination);
    }

    private static List<@Nullable Object> values(DestinationHealth health) {
        DestinationHealth.Backoff backoff = health.backoff();
        Streak streak = health.streak();
        Evidence evidence = health.evidence();
        return Arrays.asList(
                backoff.count(),
                backoff.deadline().until(),
                backoff.deadline().length(),
                backoff.floor().until(),
                backoff.floor().length(),
                backoff.tries(),
                streak.since(),
                streak.why(),
                streak.count(),
                streak.group(),
                streak.announced(),
                evidence.failures(),
                evidence.proven(),
                evidence.forgiven(),
                health.appearance().types(),
                health.appearance().suspicion());
    }

    private static DestinationHealth read(Row row) {
        return new DestinationHealth(
                new DestinationHealth.Backoff(row.integer(), row.deadline(), row.deadline(), row.integer()),
                new Streak(row.instantOrNull(), row.text(), row.integer(), row.textOrNull(), row.flag()),
                new Evidence(row.number(), row.number(), row.number()),
                Appearance.of(row.text(), row.text()));
    }
}
