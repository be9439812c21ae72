package outbox.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.support.InProcess;
import outbox.support.Scenario;

/** Runs the commands of docs/operating.md that copy a store. */
class OperatingTest extends Scenario {
    private void shell(String containing, Path store) throws IOException, InterruptedException {
        String line = Files.readAllLines(Path.of("docs/operating.md")).stream()
                .filter(candidate -> candidate.contains(containing))
                .findFirst()
                .orElseThrow();
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", line)
                .directory(directory.toFile())
                .redirectErrorStream(true);
        builder.environment().put("STORE", store.toString());
        Process process = builder.start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    @Test
    void aBackupUnpackedElsewhereHasTheQueueTheConfigAndTheKeys() throws IOException, InterruptedException {
        kind();
        outbox.call("send", "--kind", "api", "--key", "sent", "-d", "first").ok();
        String large = "x".repeat(100_000);
        outbox.call("enqueue", "--kind", "api", "--key", "waits", "-d", large).ok();

        shell("-czf outbox-backup", outbox.store);
        Files.move(outbox.store, directory.resolve("gone"));
        InProcess moved = new InProcess(Files.createDirectory(directory.resolve("new")));
        shell("-xzf outbox-backup", moved.store);

        assertThat(moved.call("recover", "--verify").ok().out()).contains("0 invalid");
        assertThat(moved.call("enqueue", "--kind", "api", "--key", "sent", "-d", "first")
                        .id())
                .isEqualTo(1);
        moved.call("run").ok();
        assertThat(server.keys()).containsExactly("sent", "waits");
        assertThat(server.bodies()).containsExactly("first", large);
    }

    @Test
    void aHookCallNamesItsOperationAndOneThatLostItsReplyIsNotToBeRetried() {
        server.answer(request -> out -> {
            out.write("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf".getBytes(StandardCharsets.UTF_8));
            return false;
        });
        kind("on_reply = ['true']");
        outbox.enqueue("--kind", "api", "-d", "a");

        List<String> advice = List.of(
                outbox.call("run").expect(1).err(),
                outbox.call("status").out(),
                outbox.call("show", 2).out());

        assertThat(advice)
                .allSatisfy(
                        text -> assertThat(text).contains("`outbox discard 2`").doesNotContain("amend"));
        assertThat(outbox.call("list").out()).contains("on_reply for #1");
        outbox.enqueue("--kind", "api", "-d", "b");
        outbox.call("run").expect(1);
        assertThat(outbox.call("status").out())
                .contains("`outbox discard --like 2`")
                .doesNotContain("outbox retry");
    }
}
