package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Server;

/** Runs the config and the script of "An office that sees its fleet and mends it", as the page gives them. */
@Tag("outside")
class FleetRecipeIT extends ProcessScenario {
    private Server office;

    @BeforeEach
    void installTheRecipe() throws IOException {
        office = closing(new Server().start());
        String page = Files.readString(Path.of("docs/fleets.md"));
        String recipe = page.substring(page.indexOf("## An office that sees its fleet and mends it"));
        real.configure(block(recipe, "toml")
                .replace("https://office.example.com", office.url())
                .replace("/etc/machine-id", "name")
                .replace("15m", "1ms"));
        Files.writeString(real.store.resolve("obey-office"), block(recipe, "sh"));
        Files.writeString(real.store.resolve("office-token"), "hush");
        Files.writeString(real.store.resolve("name"), "till-7\n");
        Path bin = Files.createDirectory(directory.resolve("bin"));
        file("bin/outbox", "#!/bin/sh\nexec '" + Launcher.SCRIPT + "' \"$@\"")
                .toFile()
                .setExecutable(true);
        real.environment.put("PATH", bin + ":" + System.getenv("PATH"));
    }

    private static String block(String text, String language) {
        int start = text.indexOf("```" + language + "\n") + language.length() + 4;
        return text.substring(start, text.indexOf("```", start));
    }

    private void answerAndRun(String word) {
        office.inTurn(Server.reply(200, word + "\n"), Server.reply(200, "nothing"));
        real.call("run");
        real.call("run");
    }

    @Test
    void theOfficeSeesWhatHasParkedAndOnlyAListedWordMendsIt() {
        server.answer(request -> Server.status(422));
        real.call("send", url, "-d", "sale").expect(1);
        server.answer(request -> Server.OK);

        answerAndRun("discard --all; touch obeyed");
        assertThat(office.bodies().get(0)).contains("\"parked\":1", "\"device\":\"till-7\"");
        assertThat(real.state(1)).isEqualTo("parked");
        assertThat(real.store.resolve("obeyed")).doesNotExist();

        answerAndRun("retry");
        assertThat(real.state(1)).isEqualTo("delivered");
    }

    @Test
    void theOfficeResumesAKind() {
        real.enqueue("--kind", "sales", url, "-d", "sale");
        real.call("pause", "--kind", "sales").ok();
        answerAndRun("resume");
        assertThat(server.bodies()).containsExactly("sale");
    }

    @Test
    void theOfficeEndsABackoff() {
        server.inTurn(Server.reply(500, ""), Server.OK);
        real.enqueue("--kind", "sales", url, "-d", "sale");
        real.call("run", "--kind", "sales", "--backoff", "1h", "--max-backoff", "1h");
        answerAndRun("now");
        assertThat(real.state(1)).isEqualTo("delivered");
    }

    @Test
    void aWordThatFindsNothingToDoLeavesNothingBehind() {
        answerAndRun("retry");
        assertThat(real.count("parked") + real.count("pending")).isZero();
    }
}
