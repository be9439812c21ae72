package outbox.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.cli.command.Commands;
import outbox.support.Scenario;

class UsageTest extends Scenario {
    @Test
    void everyHelpLeadsWithAnExampleAndFitsATerminal() {
        for (String name : Commands.NAMES) {
            String help = outbox.call(name, "--help").ok().out();
            assertThat(help)
                    .startsWith("Example")
                    .isEqualTo(outbox.call("help", name).out());
            assertThat(help.lines())
                    .allMatch(line -> line.length() <= 80)
                    .anyMatch(line -> line.contains("outbox " + name));
        }
        assertThat(outbox.call().expect(64).err()).contains(Commands.NAMES);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            value = {
                "enqeue | did you mean `outbox enqueue`?",
                "list-faild | did you mean `outbox list-failed`?",
                "https://a.test/?key=HUSH | `outbox curl 'https://a.test/?key=***'`",
                "run --dran | did you mean --drain?",
                "run -now | did you mean --now?",
                "enqueue http://a.test --heder=HUSH | did you mean --header?",
                "send -fsSp http://a.test | curl's -p, --proxytunnel is not supported",
                "enqueue --unix-socket x http://a.test | give the kind an exec",
                "enqueue -w x http://a.test | `outbox curl` takes it",
                "enqueue http://a.test -d | --data needs a value",
                "enqueue http://a.test --kind --lines | --kind needs a value",
                "enqueue -d x | give a URL",
                "enqueue --kind nope | has no url",
                "enqueue http://a.test http://b.test | one URL",
                "enqueue http://a.test -u me | never prompts",
                "enqueue http://a.test --lines --key k | --key-field",
                "enqueue http://a.test --ttl soon | --ttl: \"soon\" is not a duration",
                "run --timeout 5s --lease 5s | longer than the timeout",
                "run --listen | --listen needs --watch",
                "run --parallel 0 | --parallel",
                "run now | takes only options",
                "list --state lost | not one of pending",
                "retry 1 --kind a | either ids or filters",
                "show x | not an id"
            })
    void aMistakeIsNamedWithItsRemedy(String commandLine, String words) {
        assertThat(outbox.call(List.of(commandLine.split(" ", -1))).expect(64).err())
                .contains(words)
                .doesNotContain("HUSH");
    }

    @Test
    void valuesAreTakenAsTheyStand() {
        for (String value : List.of("-5", "--", "-d", "${user.home}", "\"quoted\"", "a=b", "=x", "")) {
            assertThat(outbox.call("show", outbox.enqueue(url, "--data-raw", value), "--body")
                            .out())
                    .isEqualTo(value);
        }
        assertThat(outbox.call("show", outbox.enqueue(url, "-sSda=1", "--data=b=2"), "--body")
                        .out())
                .isEqualTo("a=1&b=2");
        outbox.call("enqueue", url, "-d", "@missing").expect(66);
        outbox.call("enqueue", url, "-d", "caf\ufffd").expect(65);
    }

    @Test
    void theStoreIsFoundInTheUsualOrder() {
        outbox.environment.putAll(Map.of("XDG_STATE_HOME", directory + "/state", "HOME", directory + "/home"));
        for (String[] next : new String[][] {
            {"/store", "OUTBOX_STORE"}, {"/state/outbox", "XDG_STATE_HOME"}, {"/home/.local/state/outbox", "none"}
        }) {
            assertThat(outbox.call("status", "--json").row().get("store").asText())
                    .isEqualTo(directory + next[0]);
            outbox.environment.put(next[1], "");
        }
    }

    @Test
    void theCompletionsAndTheManualAreUpToDate() {
        Generated.files()
                .forEach((path, text) -> assertThat(Path.of(path))
                        .as("run scripts/lab Regenerate")
                        .hasContent(text));
    }
}
