package outbox.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import outbox.support.Fixture;
import outbox.support.Scenario;
import outbox.support.Server;

/** The fixture is a store that 0.2.0 wrote, with its listing and its export. It must never be written again. */
class Format2Test extends Scenario {
    private static final Instant LEFT_AT = Instant.parse("2026-12-31T15:27:43Z");

    @BeforeEach
    void unpack() throws IOException {
        try (ZipInputStream zip = new ZipInputStream(getClass().getResourceAsStream("format-2.zip"))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null; ) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
        server.answer(request -> Server.reply(200, "{\"id\":78}"));
        outbox.clock.jump(Duration.between(outbox.clock.now(), LEFT_AT));
        outbox.configure("""
                [defaults]
                url = "%s"
                [kinds.plain]
                budget = "1MiB/month"
                [kinds.kept]
                keep_delivered = "7d"
                """.formatted(url));
    }

    @Test
    void itOpensWholeAndNothingIsSaid() throws IOException {
        Fixture.assertOpensWhole(
                outbox,
                Files.readString(directory.resolve("list.jsonl")),
                Files.readString(directory.resolve("export.jsonl")),
                10);
    }

    @Test
    void itsExportImportsAnywhere() {
        assertThat(outbox.call("import", "export.jsonl").ok().out()).startsWith("0 operations imported, 10 already");
        assertThat(outbox.call("import", "export.jsonl", "--store", "other")
                        .ok()
                        .out())
                .startsWith("10 operations imported");
    }

    @Test
    void keysRepliesCheckpointsAndSpendingCarryOver() {
        assertThat(outbox.enqueue("/ok", "--kind", "plain", "--key", "given", "-d", "delivered"))
                .isEqualTo(1);
        outbox.call("enqueue", "/ok", "--kind", "plain", "--key", "gone", "-d", "discarded")
                .expect(65);
        assertThat(field(9, "uploaded_bytes")).isEqualTo("1048576");
        assertThat(outbox.call("status", "--json").out()).contains("\"used_bytes\":5749");

        assertThat(outbox.enqueue("/{{id}}", "--kind", "kept", "--bind", "id=1:/id"))
                .isEqualTo(14);
        outbox.call("run", "--kind", "kept").ok();
        assertThat(server.requests()).extracting(Server.Seen::target).containsExactly("/77");
    }

    @Test
    void allOfItGoesUnderItsOldKeys() {

        outbox.call("pause", "--kind", "tus").ok();
        outbox.call("run", "--kind", "plain").expect(75);
        assertThat(server.requests()).isEmpty();

        outbox.call("resume", "--kind", "plain").ok();
        outbox.call("retry", 2, 3, "--state", "delivered").ok();
        outbox.clock.advance(Duration.ofMinutes(2));
        outbox.call("run").expect(75);

        assertThat(server.writes().stream().map(seen -> seen.target() + " " + seen.text() + " " + seen.key()))
                .containsExactlyInAnyOrder(
                        "/ok kept " + field(2, "key"),
                        "/422 rejected " + field(3, "key"),
                        "/child orphan " + field(4, "key"),
                        "/502 [1,2,3] " + field(6, "batch_key"),
                        "/hang flying " + field(10, "key"),
                        "/ok parent " + field(11, "key"),
                        "/forms/78 follower " + field(12, "key"),
                        "/ok " + "x".repeat(40_000) + " " + field(13, "key"));
    }
}
