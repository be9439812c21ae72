package outbox.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Scenario;
import outbox.support.Server;

/** Input that waits at its source, as the commands tell of it. */
class HeldInputTest extends Scenario {
    private static final String HELD = "the input of api";

    /** Gives the key of a source that has these inputs, oldest first. */
    private String source(String way, String... inputs) throws IOException {
        if (way.equals("follow")) {
            return "follow = '" + file("app.log", String.join("\n", inputs) + "\n") + "'";
        }
        Path folder = Files.createDirectory(directory.resolve("camera"));
        for (int turn = 0; turn < inputs.length; turn++) {
            Path file = Files.writeString(folder.resolve("f" + turn), inputs[turn]);
            Files.setLastModifiedTime(file, FileTime.fromMillis(1000L * turn));
        }
        return "spool = { path = '" + folder + "', settle = '0s' }";
    }

    private void rejectWhatIsBad() {
        server.answer(request -> Server.reply(request.text().startsWith("bad") ? 422 : 200, ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"follow", "spool"})
    void inputBehindParkedOperationsIsAFaultUntilItIsTaken(String way) throws IOException {
        rejectWhatIsBad();
        kind(source(way, "bad one", "good one"), "max_size = '10B'");

        assertThat(outbox.call("run", "--quiet").expect(1).err()).containsOnlyOnce(HELD);
        assertThat(outbox.call("run", "--quiet").expect(75).all()).isEmpty();
        assertThat(outbox.call("run").expect(75).err()).containsOnlyOnce(HELD).contains("Parked operations");
        assertThat(outbox.call("status").ok().out()).containsOnlyOnce(HELD);
        assertThat(outbox.call("log").ok().out()).containsOnlyOnce(HELD);

        outbox.call("discard", "--all").ok();
        outbox.call("run", "--kind", "api").ok();
        assertThat(server.bodies()).containsExactly("bad one", "good one");
        outbox.call("status", "--check").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"follow", "spool"})
    void aQueueThatIsFullWhileItDrainsIsNoFault(String way) throws IOException {
        kind(source(way, "a", "b", "c", "d", "e"), "max_pending = 1");

        assertThat(outbox.call("run", "--quiet", "--limit", 1).expect(75).all()).isEmpty();
        assertThat(outbox.call("run", "--limit", 1).expect(75).err()).contains("more input waits");
        assertThat(outbox.call("run", "--quiet").ok().all()).isEmpty();

        assertThat(server.bodies()).containsExactly("a", "b", "c", "d", "e");
        assertThat(outbox.call("log").ok().out()).doesNotContain("fault");
    }

    @ParameterizedTest
    @ValueSource(strings = {"follow", "spool"})
    void aQueueThatIsFullDuringAPauseOrAnOutageIsNoFault(String way) throws IOException {
        server.answer(request -> Server.reply(503, ""));
        kind(source(way, "a", "b"), "max_pending = 1");

        outbox.call("pause").ok();
        assertThat(outbox.call("run", "--quiet").expect(75).all()).isEmpty();
        outbox.call("resume").ok();
        assertThat(outbox.call("run").expect(75).err())
                .contains("more input waits")
                .doesNotContain(HELD);

        assertThat(outbox.call("log").ok().out()).doesNotContain("fault");
    }

    @Test
    void aFileThatNoDeliveryCanMakeRoomForLetsSmallerFilesPass() throws IOException {
        rejectWhatIsBad();
        kind(source("spool", "bad one", "good one", "a", "b"), "max_size = '10B'");

        assertThat(outbox.call("run").expect(1).err()).containsOnlyOnce(HELD);

        assertThat(server.bodies()).containsExactlyInAnyOrder("bad one", "a", "b");
    }

    @Test
    void inputThatWaitsForAPauseSaysSo() throws IOException {
        kind(source("follow", "a"));
        outbox.call("pause", "--intake").ok();

        assertThat(outbox.call("run").expect(75).err()).containsOnlyOnce("because intake is paused");
    }
}
