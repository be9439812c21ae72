package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Scenario;
import outbox.support.Scratch;

class ConfigCommandTest extends Scenario {
    @Test
    void itPrintsWhatIsInEffectAndNoSecret() throws IOException {
        file("new.toml", """
                [defaults]
                timeout = "75s"
                headers = { X-Api-Key = "HUSH", X-Site = "north" }
                [kinds."a.b"]
                url = "https://me:HUSH@a.test/?token=HUSH"
                basic = { user = "HUSH", password = { command = ["touch", "HUSH"] } }
                batch = { size = 7 }
                [kinds.mqtt]
                exec = ["mosquitto_pub", "-P", "HUSH"]
                """);
        String printed = outbox.call("config", "new.toml").ok().out();
        assertThat(printed)
                .contains("[kinds.\"a.b\"]", "lease = \"150s\"", "north", "threshold = 7")
                .doesNotContain("HUSH");
        file("again.toml", printed);
        assertThat(outbox.call("config", "again.toml", "--json")
                        .ok()
                        .row()
                        .at("/kinds/a.b/batch/size")
                        .intValue())
                .isEqualTo(7);
        assertThat(Scratch.names(directory)).containsOnly("new.toml", "again.toml");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            defaults.notify.parked = "alerts" | must name a kind
            defaults.on_park = 1              | unknown key
            ''                                | is empty
            """)
    void aWrongOneExits78(String text, String why) throws IOException {
        file("new.toml", text);
        assertThat(outbox.call("config", "new.toml").expect(78).err())
                .contains(why)
                .doesNotContain("did you mean");
    }

    @Test
    void anEmptyTableThatTurnsARuleOffIsPrinted() throws IOException {
        file("new.toml", """
                [defaults]
                retry_if = { busy = true }
                [kinds.api]
                expect = {}
                retry_if = {}
                """);

        assertThat(outbox.call("config", "new.toml").ok().out())
                .contains("expect = {}", "retry_if = {}")
                .doesNotContain("headers");
    }

    @Test
    void itWarnsOfEachCommandThatCannotRun() throws IOException {
        file("plain", "");
        Files.setPosixFilePermissions(file("script", ""), PosixFilePermissions.fromString("rwx------"));
        file("new.toml", """
                [kinds.a]
                exec = ["./gone"]
                when = ["no-such-program"]
                on_reply = ["./plain"]
                [kinds.b]
                url = "https://b.test"
                bearer = { command = ["/gone"] }
                [kinds.good]
                exec = ["./script"]
                when = ["sh"]
                """);

        assertThat(outbox.call("config", "new.toml").ok().err().lines())
                .containsExactly(
                        "outbox: the `exec` of the kind a cannot run on this machine: ./gone does not exist",
                        "outbox: the `when` of the kind a cannot run on this machine: no-such-program is not on the PATH",
                        "outbox: the `on_reply` of the kind a cannot run on this machine: ./plain is not executable",
                        "outbox: the command for a secret of the kind b cannot run on this machine: /gone does not exist");
    }

    @Test
    void showJoinsTheKindsUrlAndMasksItsSecrets() {
        outbox.configure("[kinds.api]\nurl = 'https://a.test/in?token=HUSH'");
        long id = outbox.enqueue("--kind", "api", "-d", "x");
        assertThat(outbox.call("show", id).ok().out())
                .contains("POST https://a.test/in?token=")
                .doesNotContain("HUSH");
    }
}
