package outbox.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.support.Scenario;
import outbox.support.Scratch;

class ConfigTest extends Scenario {
    private StoreConfig read(String toml) {
        outbox.configure(toml);
        return new ConfigFile(outbox.store.resolve("outbox.toml"))
                .read(AllKeys.OF_FEATURES)
                .config();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "max_atempts = 3 | kinds.a.max_atempts: unknown key; did you mean max_attempts?",
                "batch = { sise = 3 } | kinds.a.batch.sise: unknown key; did you mean size?",
                "timeout = 'soon' | kinds.a.timeout: \"soon\" is not a duration; write 250ms",
                "lease = '10s' | kinds.a.lease: must be longer than timeout (30s)",
                "gzip = 'yes' | kinds.a.gzip: must be true or false",
                "url = 'example.com' | kinds.a.url: bad URL",
                "order = 'lifo' | not one of fifo, strict",
                "rate = 5 | is not a rate; write \"5/s\"",
                "exec = 'cat > x' | kinds.a.exec: must be a list such as",
                "bearer = { env = 'A', file = 'b' } | exactly one of env, file and command",
                "basic = { user = 'a' } | kinds.a.basic.password: is missing",
                "sign = 'whsec_HUSH!' | kinds.a.sign: a signing secret is whsec_ followed by Base64",
                "statuses = { done = [404], retry = [404] } | 404 is listed twice",
                "batch = { format = 'object' } | kinds.a.batch.field: is missing",
                "stamp = { at = 'now' } | not one of key, time, device, session",
                "headers = { Content-Length = '1' } | outbox sets Content-Length itself",
                "bearer = HUSH | line 2: not valid TOML"
            })
    void anErrorNamesTheFileTheKeyAndTheRemedy(String line, String words) {
        outbox.configure("[kinds.a]\n" + line);
        assertThat(outbox.call("status").expect(78).err())
                .contains(outbox.store + "/outbox.toml: ", words)
                .doesNotContain("HUSH");
        outbox.call("run").expect(78);
    }

    @Test
    void aBomAndCrlfMakeNoDifference() {
        String toml = "max_size = '2MiB'\n\n[kinds.a]\nurl = 'http://a.test'\ntimeout = 5\n";
        assertThat(read("\ufeff" + toml.replace("\n", "\r\n"))).isEqualTo(read(toml));
        assertThat(outbox.call("status").ok().out()).contains("Config: " + outbox.store.resolve("outbox.toml"));
    }

    @Test
    void aKindTakesTheDefaultsThatItDoesNotReplace() {
        StoreConfig config = read("""
                [defaults]
                timeout = "5s"
                bearer = "b"
                headers = { A = "1", B = "2" }
                [kinds."api.test:8080"]
                basic = { user = "u", password = "p" }
                headers = { b = "3" }
                """);
        KindConfig kind = config.of("api.test:8080");
        assertThat(kind.retryPolicy().lease()).hasSeconds(10);
        assertThat(kind.endpoint().login()).isInstanceOf(Endpoint.Basic.class);
        assertThat(kind.endpoint().headers())
                .isEqualTo(Map.of("A", new SecretSource.Literal("1"), "b", new SecretSource.Literal("3")));
        assertThat(config.of("other").retryPolicy().timeout()).hasSeconds(5);
    }

    @Test
    void aConfigThatAnyoneCouldHaveWrittenRunsNoCommand() throws IOException {
        outbox.configure("[kinds.a]\nexec = [\"touch\", \"ran\"]");
        Files.setPosixFilePermissions(
                outbox.store.resolve("outbox.toml"), PosixFilePermissions.fromString("rw-rw-rw-"));
        outbox.enqueue("--kind", "a");
        assertThat(outbox.call("run").expect(78).err()).contains("chmod o-w");
        assertThat(outbox.store.resolve("ran")).doesNotExist();
    }

    @Test
    void everyConfigInTheDocsIsValid() throws IOException {
        List<String> examples = new ArrayList<>();
        for (String page : Scratch.names(Path.of("docs"))) {
            Pattern.compile("(?s)```toml\n(.*?)```")
                    .matcher(Files.readString(Path.of("docs", page)))
                    .results()
                    .forEach(block -> examples.add(block.group(1)));
        }
        assertThat(examples)
                .isNotEmpty()
                .allSatisfy(example -> assertThat(read(example).kinds()).isNotEmpty());
    }
}
