package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * What earlier releases wrote, which must never be written again. The busy store is of 0.1.0, and has an operation in
 * every state.
 */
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

    /** Unpacks a zip of 0.2.0 into {@code directory}, in place of the store that is there. */
    public static void unpack(String name, Path directory) throws IOException {
        Scratch.delete(directory.resolve("store"));
        try (ZipInputStream zip = new ZipInputStream(Fixture.class.getResourceAsStream("/outbox/store/" + name))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = directory.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file, StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }
}
