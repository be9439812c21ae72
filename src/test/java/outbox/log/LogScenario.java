package outbox.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import outbox.model.Event;
import outbox.store.Store;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Stores;

/** What the tests of the log share. */
abstract class LogScenario extends Scenario {
    final List<JsonNode> log(Object... arguments) {
        return outbox.call("log", "--json", List.of(arguments)).ok().rows();
    }

    /** Each entry as its event and its count. */
    final List<String> story(Object... arguments) {
        return log(arguments).stream()
                .map(row -> row.get("event").asText() + " " + row.get("count"))
                .toList();
    }

    final String detail(int index) {
        return log().get(index).get("detail").asText();
    }

    /** Runs five minutes apart, and returns all that the runs said. */
    final String cron(int runs) {
        StringBuilder said = new StringBuilder();
        for (int run = 0; run < runs; run++) {
            said.append(outbox.call("run", "--quiet").all());
            outbox.clock.advance(Duration.ofMinutes(5));
        }
        return said.toString();
    }

    /** As another part of the product would. */
    final void record(Event... events) {
        try (Store store = Stores.open(outbox.store, outbox.clock)) {
            for (Event event : events) {
                new Log(store, outbox.clock).record(event);
            }
        }
    }

    /** Adds old entries of the topic {@code gap}. */
    final void addOldEntries(int count) {
        Raw.execute(outbox.store, """
                INSERT INTO log (topic, kind, gist, first_at, last_at, count, unshown, detail)
                WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
                SELECT 'gap', 'old', i, i, i, 1, 0, hex(zeroblob(120)) FROM n
                """.formatted(count));
    }
}
