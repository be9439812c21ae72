package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;

@Tag("outside")
class ShellsIT extends ProcessScenario {
    private static final Path COMPLETIONS = Launcher.PROJECT.resolve("completions");

    /** Types the line and a tab into a real shell on a pseudo-terminal, and waits for what should appear. */
    private void complete(String shell, String setUp, String typed, String expected) {
        // The last shell's server may still be leaving its socket.
        Path socket = directory.resolve("tmux-" + shell.split(" ", 2)[0]);
        List<Object> tmux = List.of("tmux", "-f", "/dev/null", "-S", socket);
        Programs.run(
                        tmux,
                        "new-session",
                        "-d",
                        "-x",
                        200,
                        "-c",
                        directory,
                        "env HOME=" + directory + " PATH=" + Launcher.SCRIPT.getParent() + ":/usr/bin:/bin " + shell)
                .ok();
        try {
            Supplier<String> screen =
                    () -> Programs.run(tmux, "capture-pane", "-p").ok().out();
            Programs.run(tmux, "send-keys", setUp + "; echo rea''dy", "Enter").ok();
            Driver.until(() -> screen.get().contains("ready"));
            Programs.run(tmux, "send-keys", typed, "Tab").ok();
            Driver.until(() -> screen.get().contains(expected));
        } finally {
            Programs.run(tmux, "kill-server");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "outbox list-f, outbox list-failed",
        "outbox --store x run --dr, run --drain",
        "outbox retry 5 --fo, retry 5 --force",
        "outbox retry --reason exh, --reason exhausted",
        "outbox import que, import queue.jsonl"
    })
    void eachShellCompletesCommandsFlagsValuesAndFiles(String typed, String expected) throws IOException {
        file("queue.jsonl", "");
        assertDoesNotThrow(
                () -> complete("bash --norc", "source " + COMPLETIONS.resolve("outbox.bash"), typed, expected));
        assertDoesNotThrow(() -> complete(
                "zsh -f", "fpath=(" + COMPLETIONS + " $fpath); autoload compinit; compinit -u -D", typed, expected));
        assertDoesNotThrow(
                () -> complete("fish --no-config", "source " + COMPLETIONS.resolve("outbox.fish"), typed, expected));
    }

    @Test
    void theManualRendersWithoutAWarning() {
        Result page = Programs.run("man", "--warnings", "-l", Launcher.PROJECT.resolve("docs/outbox.1"))
                .ok();
        assertThat(page.err()).isEmpty();
        assertThat(page.out()).contains("outbox list-failed", "--require-delivery", "EXIT STATUS");
    }
}
