package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.store.sqlite.Row;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Schema;
import outbox.support.Fixture;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Scratch;

class SchemaTest extends Scenario {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "parked_reason = 'rejected'",
                "parked_reason = 'bored', last_error = 'x'",
                "parked_reason = 'rejected', last_error = 'x', receipt = 1",
                "attempts = -1",
                "key = ''",
                "body_length = 99",
                "body_file = 7"
            })
    void anImpossibleRowIsRefused(String change) {
        outbox.enqueue(url, "-d", "x");
        assertThatThrownBy(() -> Raw.execute(outbox.store, "UPDATE operation SET " + change))
                .hasMessageContaining("CHECK constraint failed");
    }

    @Test
    void everyTableHasATagOfItsOwn() {
        outbox.enqueue(url);

        assertThat(Raw.number(outbox.store, """
                SELECT count(*) - count(DISTINCT (SELECT dflt_value FROM pragma_table_info(t.name) WHERE name = 'tag'))
                FROM sqlite_schema t WHERE type = 'table'
                """)).isZero();
    }

    /** The fixture was written by 0.1.0, and must never be written again. */
    @Test
    void aStoreInFormat1OpensWhole() throws IOException {
        kind();
        Files.write(outbox.store.resolve("outbox.db"), Fixture.bytes("format-1.db"));
        assertThat(outbox.call("recover", "--verify", "--force").ok().all())
                .isEqualTo("5 operations verified, 0 invalid\n0 operations reclaimed\n");
        assertThat(outbox.enqueue("--kind", "api", "--key", "given", "-d", "delivered"))
                .isEqualTo(1);
        assertThat(outbox.call("show", "--key", field(3, "key")).ok().out()).startsWith("#3 pending");
        String batchKey = field(4, "batch_key");
        outbox.call("run", "--now").expect(75);
        outbox.call("resume").ok();
        outbox.call("retry", 2).ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).containsExactly("rejected", "[1,2,3]", "x".repeat(300_000));
        assertThat(server.keys().get(1)).isEqualTo(batchKey);
    }

    @Test
    void aNewerFormatIsRefusedUntouched() throws IOException {
        outbox.enqueue(url);
        Raw.execute(outbox.store, "ALTER TABLE operation ADD later TEXT; PRAGMA user_version = " + (Schema.FORMAT + 1));
        String before = outbox.storedBytes();
        for (Object command : List.of("run", "status", List.of("enqueue", url), List.of("recover", "--verify"))) {
            assertThat(outbox.call(command).expect(74).err()).contains("newer");
        }
        assertThat(outbox.storedBytes().equals(before)).isTrue();
    }

    @Test
    void aNewerFormatWhoseHeaderIsRuinedIsKnownByItsTagsAndNotSalvaged() throws IOException {
        outbox.enqueue(url);
        for (String table : List.of("store", "operation", "lane", "kind")) {
            Raw.execute(outbox.store, "UPDATE " + table + " SET tag = tag - 100");
        }
        Path database = outbox.store.resolve("outbox.db");
        byte[] ruined = Files.readAllBytes(database);
        Arrays.fill(ruined, 0, 100, (byte) 0);
        Files.write(database, ruined);

        assertThat(outbox.call("run").expect(74).err()).contains("newer");
        assertThat(database).hasBinaryContent(ruined);
    }

    @Test
    void commitsAreSyncedToTheWal() {
        outbox.enqueue(url);

        try (Sql sql = Sql.open(outbox.store.resolve("outbox.db"))) {
            sql.script("PRAGMA synchronous = OFF");
            Schema.configure(sql);
            assertThat(sql.first("PRAGMA journal_mode", Row::text).orElseThrow() + sql.number("PRAGMA synchronous"))
                    .isEqualTo("wal2");
        }
    }

    @Test
    void theStoreIsPrivateWhereverItIs() throws IOException {
        Path odd = Files.createDirectory(directory.resolve("a b?c#d%20e"));
        outbox.call("--store", odd, "enqueue", url).ok();
        assertThat(outbox.call("list", "--ids", "--store=" + odd).ids()).containsExactly(1L);
        assertThat(Files.getPosixFilePermissions(odd)).isEqualTo(PosixFilePermissions.fromString("rwx------"));
        for (String name : Scratch.names(odd)) {
            assertThat(Files.getPosixFilePermissions(odd.resolve(name)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
    }

    @Test
    void commandsThatOnlyLookCreateNoStore() {
        for (String command : List.of(
                "run",
                "status",
                "list",
                "list-failed",
                "retry --all",
                "discard --all",
                "recover --verify",
                "resume",
                "export")) {
            assertThat(outbox.call(List.of(command.split(" ", -1))).ok().err()).contains("no store");
        }
        outbox.call("show", 1).expect(66);
        outbox.call("status", "--check").expect(3);
        assertThat(outbox.store).doesNotExist();
    }
}
