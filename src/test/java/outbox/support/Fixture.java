package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.zip.GZIPInputStream;

/** What 0.1.0 wrote, which must never be written again. The busy store has an operation in every state. */
public final class Fixture {
    /** When the busy store was last used. */
    public static final Instant LEFT_AT = Instant.parse("2026-12-31T10:29:50Z");

    private Fixture() {}

    public static byte[] bytes(String name) throws IOException {
        try (InputStream in = new GZIPInputStream(Fixture.class.getResourceAsStream("/outbox/store/" + name + ".gz"))) {
            return in.readAllBytes();
        }
    }

    /** Its {@code list --state all --json --reveal}. */
    public static String listing() throws IOException {
        return new String(bytes("format-1-busy.jsonl"), UTF_8);
    }

    public static String export() throws IOException {
        return new String(bytes("format-1-busy.export"), UTF_8);
    }

    /** That a store lists, exports and verifies as it did under the release that wrote it, and that nothing is said. */
    public static void assertOpensWhole(Driver outbox, String listing, String export, int undelivered) {
        assertThat(outbox.call("list", "--state", "all", "--json", "--reveal")
                        .ok()
                        .all())
                .isEqualTo(listing);
        assertThat(withoutNewFields(outbox.call("export").ok().all())).isEqualTo(export);
        assertThat(outbox.call("recover", "--verify").ok().out())
                .startsWith(undelivered + " operations verified, 0 invalid");
    }

    /** An export without the fields that 0.3.0 added. */
    public static String withoutNewFields(String export) {
        return export.replaceAll("\"(json|failures)\":\\w+,", "")
                .replaceAll("\"(history|reply_base64|ttl_restarted_at)\":\"([^\"\\\\]|\\\\.)*+\",", "");
    }

    /** Makes {@code store} hold the busy store and nothing else. */
    public static Path install(Path store) throws IOException {
        Scratch.delete(store);
        return Files.write(Files.createDirectory(store).resolve("outbox.db"), bytes("format-1-busy.db"));
    }
}
