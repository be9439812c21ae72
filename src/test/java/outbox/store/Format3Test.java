package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import outbox.lab.Format3Fixture;
import outbox.support.Fixture;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

/** The fixture is a store that 0.3.0 wrote, with its listing and its export. {@link Format3Fixture} tells its story. */
class Format3Test extends Scenario {
    private static final int UNDELIVERED = 12 + Format3Fixture.FOLLOWERS;

    @BeforeEach
    void unpack() throws IOException {
        Fixture.unpack("format-3.zip", directory);
        server.answer(request -> Server.reply(200, "{\"id\":78}"));
        outbox.clock.jump(Duration.between(outbox.clock.now(), Instant.parse(text("left-at"))));
        outbox.configure(Format3Fixture.CONFIG.formatted(url));
    }

    @Test
    void itHasEveryTableAndColumnOfANewStoreAndSomethingInEachTable() throws SQLException {
        outbox.enqueue(url, "--store", "new");
        Map<String, String> tables = columnsByTable(outbox.store);

        assertThat(tables)
                .as("the fixture that `scripts/lab Format3Fixture` wrote")
                .isEqualTo(columnsByTable(directory.resolve("new")));
        assertThat(tables.keySet())
                .isNotEmpty()
                .allMatch(table -> Raw.number(outbox.store, "SELECT count(*) FROM " + table) > 0);
    }

    @Test
    void itOpensWholeAndNothingIsSaid() throws IOException {
        Fixture.assertOpensWhole(
                outbox, text("list.jsonl"), Fixture.withoutNewFields(text("export.jsonl")), UNDELIVERED);
    }

    @Test
    void keysRepliesAndCheckpointsCarryOver() {
        assertThat(outbox.enqueue("/ok", "--kind", "plain", "--key", "given", "-d", "delivered"))
                .isEqualTo(1);
        outbox.call("enqueue", "/ok", "--kind", "plain", "--key", "gone", "-d", "discarded")
                .expect(65);
        assertThat(field(10, "uploaded_bytes")).isEqualTo("262144");
        assertThat(outbox.call("log").ok().out()).contains("#3 rejected");

        outbox.enqueue("/{{id}}", "--kind", "kept", "--bind", "id=2:/id");
        outbox.call("run", "--kind", "kept").ok();

        assertThat(server.requests()).extracting(Server.Seen::target).containsExactly("/79");
    }

    @Test
    void allOfItGoesUnderItsOldKeysAndTheOrphansPark() {
        List<String> expected = List.of(
                "/422 rejected " + field(3, "key"),
                "/ first line " + field(5, "key"),
                "/ second line " + field(6, "key"),
                "/502 [1,2,3] " + field(7, "batch_key"),
                "/moved " + "x".repeat(40_000) + " " + field(11, "key"),
                "/ok parent " + field(12, "key"),
                "/forms/78 follower " + field(13, "key"),
                "/hang flying " + field(14, "key"),
                "/ok behind " + field(15, "key"));
        // The upload's checkpoint is at the port of the fixture's own server, which is gone.
        outbox.call("pause", "--kind", "tus").ok();
        outbox.call("resume", "--kind", "plain").ok();
        outbox.call("retry", 3).ok();
        outbox.clock.advance(Duration.ofMinutes(2));

        outbox.call("run");

        assertThat(server.writes().stream().map(seen -> seen.target() + " " + seen.text() + " " + seen.key()))
                .containsExactlyInAnyOrderElementsOf(expected);
        assertThat(outbox.count("parked")).isEqualTo(Format3Fixture.FOLLOWERS);
    }

    private String text(String name) throws IOException {
        return Files.readString(directory.resolve(name));
    }

    private static Map<String, String> columnsByTable(Path store) throws SQLException {
        String query = """
                SELECT t.name, group_concat(c.name) FROM sqlite_schema t, pragma_table_xinfo(t.name) c
                WHERE t.type = 'table' GROUP BY t.name
                """;
        Map<String, String> columns = new TreeMap<>();
        try (Connection connection = Raw.connect(store);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                columns.put(rows.getString(1), rows.getString(2));
            }
        }
        return columns;
    }
}
