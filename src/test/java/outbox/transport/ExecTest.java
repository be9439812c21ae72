package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Programs;
import outbox.support.Scenario;

class ExecTest extends Scenario {
    private void command(String script, String... more) {
        outbox.configure("[kinds.api]\nexec = [\"sh\", \"-c\", '" + script + "']\n" + String.join("\n", more));
    }

    @Test
    void theCommandGetsTheBodyAndTheOperationsNamesAsText() {
        command("cat > got; echo \" $OUTBOX_KEY $OUTBOX_ID $OUTBOX_KIND $OUTBOX_GROUP"
                + " $OUTBOX_ATTEMPT $OUTBOX_LENGTH $OUTBOX_METHOD $OUTBOX_URL\" >> got; echo answer");
        assertThat(outbox.call("send", "--kind", "api", "--group", "$(id)", "--key", "k;1", "/to/$HOME", "-d", "`id`")
                        .ok()
                        .out())
                .isEqualTo("answer\n");
        assertThat(outbox.store.resolve("got")).hasContent("`id` k;1 1 api $(id) 1 4 POST /to/$HOME");
    }

    @ParameterizedTest
    @CsvSource({"0, delivered, 1", "65, parked, 1", "69, pending, 0", "1, pending, 0", "7, delivered, 1"})
    void itsExitCodeDecides(int exit, String state, String attempts) {
        command("echo words >&2; exit " + exit, "statuses = { done = [7] }");
        outbox.enqueue("--kind", "api", "-d", "x");
        outbox.call("run");
        assertThat(List.of(
                        outbox.state(1),
                        field(1, "attempts"),
                        outbox.show(1).at("/history/0/detail").asText()))
                .containsExactly(state, attempts, "exit " + exit + " words");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"sleep 60 | 75", "yes; sleep 60 | 75", "head -c 9000000 /dev/zero >&2 | 0", "sleep 3 & exit 0 | 0"
            })
    @Tag("slow")
    void aCommandThatHangsFloodsOrIgnoresItsInputCannotHangTheRunner(String script, int code) {
        command(script, "timeout = \"1s\"");
        outbox.feed("x".repeat(2_000_000), "enqueue", "--kind", "api", "-d", "@-")
                .ok();
        assertThat(outbox.call("run").code()).isEqualTo(code);
    }

    @Test
    void aCommandThatTimesOutIsKilledWithItsChildren() throws IOException {
        command("sleep 60 & echo $! > child; wait", "timeout = \"500ms\"");
        outbox.enqueue("--kind", "api");
        outbox.call("run").expect(75);
        File commandLine = new File(
                "/proc/" + Files.readString(outbox.store.resolve("child")).strip() + "/exe");
        Driver.until(() -> !commandLine.exists());
        assertThat(field(1, "may_have_been_applied")).isEqualTo("true");
    }

    @Test
    void aCommandThatIsMissingSpendsNothing() {
        outbox.configure("[kinds.api]\nexec = [\"no-such-program\"]");
        outbox.enqueue("--kind", "api");
        assertThat(outbox.call("run", "--max-attempts", 1).expect(75).err()).contains("cannot run no-such-program");
    }

    @Test
    void aCommandThatIsEndedWithItsRunDoesNotClaimToHaveTimedOut() {
        command("sleep 60");

        outbox.call("send", "--kind", "api", "--max-time", "300ms");

        assertThat(field(1, "last_error")).doesNotContain("timed out").contains("stopped");
    }

    @Test
    void filesForACommandDoNotSupersedeOneAnother() {
        command("grep -q good || exit 65");
        outbox.feed("bad", "send", "--kind", "api", "-T", "-").expect(1);
        outbox.feed("good", "send", "--kind", "api", "-T", "-").ok();

        assertThat(field(1, "superseded")).isEqualTo("false");
    }

    @Test
    void aLargeBodyIsNotHeldOpenOnceItsCommandHasEnded() throws IOException {
        command("cat > /dev/null");
        outbox.enqueue("--kind", "api", "-T", file("large", "x".repeat(100_000)));
        outbox.call("run").ok();

        List<String> open = Programs.run(
                        "ls", "-l", "/proc/" + ProcessHandle.current().pid() + "/fd")
                .out()
                .lines()
                .toList();

        assertThat(open)
                .isNotEmpty()
                .filteredOn(file -> file.contains(outbox.store.toString()))
                .isEmpty();
    }
}
