package outbox.spool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLDecoder;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import outbox.lab.fuzz.FuzzTarget;
import outbox.util.Failure;

/** The fuzz target for what a spooled file is called on the server. */
public final class NameTemplateFuzz {
    private static final Set<String> NO_NAMES = Set.of("", ".", "..");

    private NameTemplateFuzz() {}

    public static List<FuzzTarget> targets() {
        return List.of(FuzzTarget.ofText(
                "templates", NameTemplateFuzz::fill, "a/{{time}}-{{name}}/{{path}}\nday 1/$1{{name}}?%2e.jpg"));
    }

    /**
     * The first line is a template, and the rest a file's path. Its URL spells the name, and stays below the kind's.
     */
    private static void fill(String text) {
        String[] parts = text.split("\n", 2);
        String path = parts.length > 1 ? parts[1] : "a.jpg";
        if (Stream.of(path.split("/", -1)).anyMatch(NO_NAMES::contains)) {
            return;
        }
        NameTemplate template;
        try {
            template = NameTemplate.parse(parts[0]);
        } catch (Failure refusal) {
            assertThat(refusal.sentence()).isNotBlank();
            return;
        }
        String name = template.fill(path, Instant.EPOCH);
        String url = NameTemplate.toUrl(name);
        assertThat(url).doesNotContain("?", "#", " ", "//");
        assertThat(url.split("/", -1)).doesNotContain(".", "..");
        assertThat(URLDecoder.decode(url, UTF_8)).isEqualTo("/" + name);
    }
}
