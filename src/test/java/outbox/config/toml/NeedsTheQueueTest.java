package outbox.config.toml;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import outbox.config.StoreConfig;
import outbox.features.AllKeys;

class NeedsTheQueueTest {
    /** A value for each key whose kind must not send a request without the queue. */
    private static final Map<String, String> NEEDING = Map.of(
            "batch", "{ size = 2 }",
            "stamp", "{ id = 'key' }",
            "upload", "'tus'",
            "exec", "['true']",
            "when", "['true']",
            "budget", "'1MB/day'");

    /** With these keys of features, a request that cannot be stored is better sent once than not at all. */
    private static final Set<String> NOT_NEEDING = Set.of("notify", "queued", "follow", "spool", "gateway", "on_reply");

    @TempDir
    Path directory;

    @Test
    void eachFeatureSaysWhetherItNeedsTheQueue() {
        assertThat(AllKeys.OF_FEATURES.ofKinds())
                .extracting(key -> key.name())
                .as("list a new key here, and in StoreConfig.needsTheQueue if it needs the queue")
                .allMatch(name -> NEEDING.containsKey(name) || NOT_NEEDING.contains(name));
    }

    @Test
    void onlyAKindWithSuchAKeyNeedsTheQueue() throws IOException {
        for (Map.Entry<String, String> key : NEEDING.entrySet()) {
            StoreConfig config = read("kinds.api." + key.getKey() + " = " + key.getValue());
            assertThat(config.needsTheQueue("api")).as(key.getKey()).isTrue();
            assertThat(config.needsTheQueue("other")).as(key.getKey()).isFalse();
        }
    }

    @Test
    void everyKindNeedsTheQueueUnderTheStoresBudget() throws IOException {
        assertThat(read("budget = '1MB/day'").needsTheQueue("api")).isTrue();
    }

    private StoreConfig read(String text) throws IOException {
        Path file = Files.writeString(directory.resolve("outbox.toml"), text);
        return new ConfigFile(file).read(AllKeys.OF_FEATURES).config();
    }
}
