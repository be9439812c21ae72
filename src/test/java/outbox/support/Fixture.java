package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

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

    /** Makes {@code store} hold the busy store and nothing else. */
    public static Path install(Path store) throws IOException {
        Scratch.delete(store);
        return Files.write(Files.createDirectory(store).resolve("outbox.db"), bytes("format-1-busy.db"));
    }
}
