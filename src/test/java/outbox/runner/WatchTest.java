package outbox.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.InProcess;
import outbox.support.LocalClient;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;

class WatchTest extends Scenario {
    private void add(String... bodies) {
        outbox.enqueueLines(List.of(bodies), "--kind", "api");
    }

    private void awaitBodies(String... bodies) {
        Driver.until(() -> server.bodies().size() >= bodies.length);
        assertThat(server.bodies()).containsExactly(bodies);
    }

    @Test
    void batchesGoAtStartUpAtTheThresholdAfterTheIntervalOnAWakeAndAtShutdown() {
        outbox.configure(
                "[defaults]\nurl = \"" + url + "\"\n[kinds.api]\nbatch = { threshold = 3, interval = \"1h\" }");
        add("1");
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        awaitBodies("[1]");
        add("2", "3");
        // Once this is through, the runner has seen those two and let them wait.
        outbox.enqueue(url, "-d", "mark");
        awaitBodies("[1]", "mark");
        add("4");
        awaitBodies("[1]", "mark", "[2,3,4]");
        add("5");
        outbox.enqueue(url, "-d", "mark");
        awaitBodies("[1]", "mark", "[2,3,4]", "mark");
        outbox.clock.advance(Duration.ofHours(1));
        awaitBodies("[1]", "mark", "[2,3,4]", "mark", "[5]");
        add("6");
        outbox.call("run", "--now").expect(75);
        Driver.until(() -> server.bodies().contains("[6]"));
        add("7");
        runner.stop().ok();
        assertThat(server.bodies()).endsWith("[6]", "[7]");
    }

    @Test
    void itLogsChangesOfStateAndNotEveryProbe() {
        server.inTurn(Server.status(429), Server.status(429), Server.status(429), Server.OK, Server.reply(400, "no"));
        kind();
        add("1", "2");
        InProcess.Running runner = closing(outbox.startRunner("--watch", FAST));
        Driver.until(() -> runner.err().contains("parked"));
        assertThat(runner.stop().ok().err().lines().skip(1).map(line -> line.substring(line.indexOf(' ') + 1)))
                .containsExactly("api is offline: 429 Status", "api is back online", "parked: #2 was rejected: 400 no");
    }

    @Test
    void itFollowsTheConfigAndKeepsTheLastGoodOne() {
        kind();
        InProcess.Running runner = closing(outbox.startRunner("--watch", "--listen"));
        kind("headers = { X-Site = \"north\" }");
        Driver.until(() -> runner.err().contains("read the changed"));
        outbox.configure("[kinds.api]\nurll = 1");
        Driver.until(() -> runner.err().contains("keeping the last good config"));
        assertDoesNotThrow(() -> LocalClient.post(outbox.store, "/api", "x"));
        awaitBodies("x");
        assertThat(server.requests().get(0).header("X-Site")).isEqualTo("north");
    }

    @Test
    void aJumpOfTheClockNeitherEndsNorStretchesAWait() {
        server.inTurn(Server.reply(429, "", "Retry-After: 600"), Server.OK);
        kind();
        add("1");
        InProcess.Running runner = closing(outbox.startRunner("--watch"));
        Driver.until(() -> runner.err().contains("offline"));
        for (int days : new int[] {9, -20}) {
            outbox.clock.jump(Duration.ofDays(days));
            Driver.until(() -> Math.abs(Raw.number(outbox.store, "SELECT floor_until FROM destination")
                            - outbox.clock.now().toEpochMilli())
                    <= 600_000);
        }
        assertThat(server.requests()).hasSize(1);
        outbox.clock.advance(Duration.ofMinutes(10));
        awaitBodies("1", "1");
    }

    @Test
    void sendGoesThroughALiveRunnerAndGetsTheWholeReply() {
        String large = "r".repeat(100_000);
        server.answer(request -> Server.reply(200, large));
        kind("batch = { interval = \"1h\" }");
        closing(outbox.startRunner("--watch"));
        assertThat(outbox.call("send", "--kind", "api", "-d", "1").ok().out()).isEqualTo(large);
        assertThat(outbox.call("show", 1, "--reply").out()).hasSize(4096);
        assertThat(outbox.call("send", closing(new Server()).url()).ok().err())
                .contains("queued as #2", "connection refused");
    }
}
