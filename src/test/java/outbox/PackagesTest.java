package outbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import outbox.support.Scratch;

class PackagesTest {
    private static final Map<String, Set<String>> MAY_IMPORT = Map.of(
            "operation", Set.of(),
            "store", Set.of("operation"),
            "transport", Set.of("operation"),
            "config", Set.of("operation"),
            "intake", Set.of("store", "operation"),
            "replay", Set.of("store", "operation"),
            "cli", Set.of("operation", "store", "transport", "config", "intake", "replay"));

    @Test
    void eachPackageUsesOnlyThoseBelowIt() throws IOException {
        Path root = Path.of("src/main/java/outbox");
        assertThat(Scratch.names(root)).containsExactlyInAnyOrderElementsOf(MAY_IMPORT.keySet());
        Pattern reference = Pattern.compile("\\boutbox\\.(" + String.join("|", MAY_IMPORT.keySet()) + ")\\.[A-Z]");
        for (String name : MAY_IMPORT.keySet()) {
            for (String file : Scratch.names(root.resolve(name))) {
                String source = Files.readString(root.resolve(name).resolve(file));
                assertThat(reference
                                .matcher(source)
                                .results()
                                .map(found -> found.group(1))
                                .filter(used -> !used.equals(name)))
                        .as(file)
                        .isSubsetOf(MAY_IMPORT.get(name));
                assertThat(name.equals("store") || !source.contains("java.sql"))
                        .as(file + " holds SQL")
                        .isTrue();
            }
        }
    }
}
