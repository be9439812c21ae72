package outbox.when;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import outbox.body.Body;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.TusMock;

class WhenTest extends Scenario {
    private static final String WHEN = "when = ['sh', '-c', 'echo >> asked; test -e wifi']";

    private void joinWifi() throws IOException {
        Files.createFile(outbox.store.resolve("wifi"));
    }

    private long timesAsked() {
        return outbox.store.resolve("asked").toFile().length();
    }

    @Test
    void onlyItsOwnKindWaitsAndEveryCommandNamesTheCause() throws IOException {
        kind(WHEN, "priority = 9");
        assertThat(outbox.call("send", "--kind", "api", "-d", "clip").ok().err())
                .contains("queued", "test -e wifi");
        outbox.enqueue(url, "-d", "alarm");
        assertThat(outbox.call("run", "--drain").expect(75).err()).contains("test -e wifi");
        assertThat(outbox.call("status").out()).contains("test -e wifi", "exit 1");
        assertThat(server.bodies()).containsExactly("alarm");
        joinWifi();
        outbox.call("send", "--require-delivery", "--kind", "api", "-d", "next").ok();
        assertThat(server.bodies()).containsExactly("alarm", "clip", "next");
    }

    @Test
    void itIsAskedOnceForABacklogAndNeverWithoutWork() throws IOException {
        kind(WHEN, "batch = { size = 2 }");
        joinWifi();
        outbox.enqueueLines(List.of("1", "2", "3", "4", "5"), "--kind", "api");
        outbox.call("run").ok();
        outbox.call("run").ok();
        assertThat(server.bodies()).hasSize(3);
        assertThat(timesAsked()).isEqualTo(1);
    }

    @Test
    void anAnswerThatHasGrownOldIsAskedAgainBeforeTheNextRequest() throws IOException {
        kind(WHEN);
        joinWifi();
        server.answer(request -> {
            assertThat(outbox.store.resolve("wifi").toFile().delete()).isTrue();
            outbox.clock.advance(Duration.ofSeconds(31));
            return Server.OK;
        });
        outbox.enqueueLines(List.of("1", "2"), "--kind", "api");
        outbox.call("run").expect(75);
        assertThat(server.bodies()).containsExactly("1");
    }

    @Test
    void aResidentRunnerAsksAgainAfterRunNow() throws IOException {
        kind(WHEN);
        outbox.enqueue("--kind", "api", "-d", "clip");
        try (InProcess.Running runner = outbox.startRunner("--watch")) {
            Driver.until(() -> outbox.call("status").out().contains("test -e wifi"));
            joinWifi();
            outbox.call("run", "--now").expect(75);
            Driver.until(() -> outbox.state(1).equals("delivered"));
            runner.stop().ok();
        }
        assertThat(server.bodies()).containsExactly("clip");
    }

    @Test
    void aCommandThatCannotStartIsAFaultThatIsToldOnce() {
        kind("when = ['./missing']");
        outbox.enqueue("--kind", "api", "-d", "clip");
        assertThat(outbox.call("run", "-q").expect(75).err()).contains("cannot run ./missing");
        assertThat(outbox.call("run", "-q").expect(75).err()).isEmpty();
        assertThat(outbox.call("log").ok().out()).contains("fault").doesNotContain("works again");
        kind();
        outbox.call("run").ok();
        assertThat(outbox.call("status").out()).doesNotContain("missing");
    }

    @Test
    void aCommandThatHangsHoldsOnlyItsOwnKind() {
        kind("when = ['sleep', '600']", "timeout = '200ms'");
        outbox.enqueue("--kind", "api", "-d", "clip");
        outbox.enqueue(url, "-d", "alarm");
        assertThat(outbox.call("run").expect(75).err()).contains("timed out");
        assertThat(server.bodies()).containsExactly("alarm");
    }

    @Test
    void aRequestThatCannotBeStoredDoesNotGoAround() throws IOException {
        outbox.configure("max_size = '1MiB'\n[kinds.api]\nurl = '" + url + "'\n" + WHEN);
        Path large = file("large", "x".repeat(2 << 20));
        assertThat(outbox.call("curl", "--kind", "api", url, "--data-binary", "@" + large)
                        .err())
                .contains("max_size");
        assertThat(server.requests()).isEmpty();
    }

    @Test
    void anUploadStopsBetweenPiecesAndGoesOnLater() throws IOException {
        List<Body> completed = new ArrayList<>();
        TusMock tus = new TusMock(completed::add);
        AtomicBoolean leaves = new AtomicBoolean(true);
        server.answer(request -> {
            if (request.method().equals("PATCH") && leaves.getAndSet(false)) {
                assertThat(outbox.store.resolve("wifi").toFile().delete()).isTrue();
                outbox.clock.advance(Duration.ofSeconds(31));
            }
            return tus.answer(request);
        });
        kind(WHEN, "upload = 'tus'", "piece = '64KiB'", "timeout = '5m'");
        joinWifi();
        outbox.enqueue("--kind", "api", "-T", file("clip", "x".repeat(200_000)));
        outbox.call("run").expect(75);
        assertThat(completed).isEmpty();
        joinWifi();
        outbox.call("run").ok();
        assertThat(completed).hasSize(1);
    }

    @Test
    void aFollowerOfAnotherKindWaitsForItsHeldParentAndThenForAnOutage() throws IOException {
        server.inTurn(Server.status(503), Server.OK, Server.OK);
        kind(WHEN);
        outbox.enqueue("--kind", "api", "-d", "parent");
        outbox.call("send", url, "--after", "1", "-d", "child").ok();
        assertThat(server.requests()).isEmpty();
        joinWifi();
        outbox.call("run", "--drain", FAST).ok();
        assertThat(server.bodies()).containsExactly("parent", "parent", "child");
    }
}
