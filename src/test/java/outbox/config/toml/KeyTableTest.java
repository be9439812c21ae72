package outbox.config.toml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import outbox.config.SecretSource;
import outbox.config.StoreConfig;
import outbox.features.AllKeys;

class KeyTableTest {
    record Ping(SecretSource token, Duration every) {}

    private static final KeyTable PING = new KeyTable();
    private static final Key<SecretSource> TOKEN = PING.add(Key.of("token", SecretSyntax.SECRET));
    private static final Key<Duration> EVERY =
            PING.add(Key.withDefault("every", Syntax.DURATION, Duration.ofMinutes(5)));
    private static final Key<Ping> ROW =
            Key.of("ping", PING.readBy(ping -> new Ping(TOKEN.get(ping), EVERY.get(ping))));
    private static final FeatureKeys WITH_PING = AllKeys.OF_FEATURES.plus(new FeatureKeys(List.of(ROW), List.of()));

    private static ConfigFile.Contents read(Path directory, String toml) throws IOException {
        return new ConfigFile(Files.writeString(directory.resolve("outbox.toml"), toml)).read(WITH_PING);
    }

    @Test
    void anEmptyFileSaysTheSameAsNoFile(@TempDir Path directory) throws IOException {
        assertThat(read(directory, "").config()).isEqualTo(StoreConfig.DEFAULT);
    }

    @Test
    void aKeyOfAFeatureIsReadInheritedAndShown(@TempDir Path directory) throws IOException {
        ConfigFile.Contents contents = read(directory, "[defaults]\nping = { token = 'hush' }\n[kinds.a]");

        assertThat(contents.config().of("a").features().get(Ping.class))
                .isEqualTo(new Ping(new SecretSource.Literal("hush"), Duration.ofMinutes(5)));
        assertThat(ConfigFile.settings(contents, WITH_PING).toml())
                .contains("ping = { token = \"***\", every = \"5m\" }");
    }

    @Test
    void aKeyOfAFeatureIsSuggested(@TempDir Path directory) {
        assertThatThrownBy(() -> read(directory, "[kinds.a]\npnig = {}")).hasMessageContaining("did you mean ping?");
        assertThatThrownBy(() -> read(directory, "ping = {}")).hasMessageContaining("belongs under [defaults]");
    }

    @Test
    void aFeatureCannotTakeTheNameOfAnotherKey() {
        assertThatThrownBy(() -> KindKeys.TABLE.plus(List.of(Key.of("url", Syntax.TEXT))))
                .hasMessageContaining("url is declared twice");
    }

    @Test
    void theDocsListExactlyTheKeysOfAKind() throws IOException {
        // These two have sections of their own instead of rows.
        List<String> listed = new ArrayList<>(List.of("tls", "exec"));
        Pattern name = Pattern.compile("`([a-z0-9_]+)[` ]");
        for (String line : Files.readAllLines(Path.of("docs/configuration.md"))) {
            if (line.startsWith("| `")) {
                String firstCell = line.substring(0, line.indexOf('|', 1));
                name.matcher(firstCell).results().forEach(match -> listed.add(match.group(1)));
            }
        }
        assertThat(listed)
                .containsExactlyInAnyOrderElementsOf(
                        new StoreKeys(AllKeys.OF_FEATURES).ofKinds().names());
    }
}
