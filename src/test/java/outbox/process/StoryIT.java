package outbox.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.store.sqlite.Sql;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.LocalClient;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.util.Limits;

class StoryIT extends ProcessScenario {
    @Test
    void requestsOutliveAnOutageAKillAndARefusal() {
        Server api = closing(new Server());
        List<Long> ids = real.enqueueLines(List.of("first", "killed", "refused", "last"), api.url());
        real.call("run").expect(75);

        api.inTurn(Server.OK, Server.HANG, Server.OK, Server.status(422), Server.OK)
                .start();
        try (Programs.Daemon runner = real.start("run", "--now", "--timeout", "2s", "--lease", "3s")) {
            Driver.until(() -> api.requests().size() == 2);
            runner.kill();
        }
        assertThat(real.state(ids.get(1))).isEqualTo("in_flight");
        real.call("run", "--drain").expect(1);
        real.feed(real.call("list-failed", "--ids").out(), "retry", "-").ok();
        real.call("run").ok();

        assertThat(api.bodies()).containsExactly("first", "killed", "killed", "refused", "last", "refused");
        assertThat(api.keys())
                .isEqualTo(
                        Stream.of(1, 2, 2, 3, 4, 3).map(id -> field(id, "key")).toList());
    }

    @Test
    void theDemoEndsWithARightLedger() {
        assertThat(Programs.run(Launcher.PROJECT.resolve("scripts/demo")).ok().out())
                .contains("$ outbox run", "Each took effect once.");
    }

    @Test
    void sigtermLetsARunFinishItsRequest() {
        server.answer(request -> Server.after(Duration.ofMillis(200), Server.OK));
        real.enqueueLines(Driver.numbers(100), url);
        Programs.Daemon runner = closing(real.start("run"));
        Driver.until(() -> !server.requests().isEmpty());
        assertThat(runner.terminate()).isEqualTo(75);
        assertThat(real.count("in_flight")).isZero();
        assertThat(real.count("delivered")).isEqualTo(server.requests().size());
    }

    @Test
    void aSocketLeftByAKilledRunnerDoesNotStopTheNextAndSigtermFlushes() throws IOException {
        kind("batch = { interval = \"1h\" }");
        Path socket = real.store.resolve("outbox.sock");
        try (Programs.Daemon killed = real.start("run", "--watch", "--listen")) {
            Driver.until(() -> Files.exists(socket) && killed.process().isAlive());
        }
        Object stale = Files.getAttribute(socket, "unix:ino");
        Programs.Daemon runner = closing(real.start("run", "--watch", "--listen"));
        Driver.until(() -> !assertDoesNotThrow(() -> Files.getAttribute(socket, "unix:ino"))
                .equals(stale));
        assertThat(LocalClient.post(real.store, "/api", "1")).startsWith("HTTP/1.1 202");
        assertThat(runner.terminate()).isZero();
        assertThat(server.bodies()).containsExactly("[1]");
        assertThat(socket).doesNotExist();
    }

    @Test
    @Tag("slow")
    void anIdleRunnerWritesNothingAndStillWakes() throws IOException {
        Programs.Daemon runner = closing(real.start("run", "--watch"));
        real.enqueue(url);
        Driver.until(() -> real.count("delivered") == 1
                && real.store.resolve("outbox.db-wal").toFile().length() == 0);
        try (Sql sql = Sql.open(real.store.resolve("outbox.db"))) {
            // Cutting the WAL sets its size before its time. The runner holds the write lock until it has done both.
            sql.script("BEGIN IMMEDIATE; ROLLBACK");
        }
        Map<String, FileTime> before = modificationTimes();
        assertThat(before).containsKeys("outbox.db", "outbox.db-wal", "outbox.locks");
        Server.pause(Duration.ofMillis(1500));
        assertThat(modificationTimes()).isEqualTo(before);
        real.enqueue(url);
        Driver.until(() -> server.requests().size() == 2);
        assertThat(runner.terminate()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Tag("slow")
    void twelveScriptsUseANewOrADamagedStoreAtOnce(boolean damaged) throws IOException {
        if (damaged) {
            Files.write(Files.createDirectory(real.store).resolve("outbox.db"), new byte[8192]);
        }
        List<Programs.Daemon> writers = Driver.numbers(12).stream()
                .map(number -> closing(real.start("enqueue", url, "-d", number)))
                .toList();
        assertThat(writers).extracting(Programs.Daemon::exitCode).containsOnly(0);
        real.call("run").ok();
        assertThat(server.bodies()).containsExactlyInAnyOrderElementsOf(Driver.numbers(12));
        assertThat(Scratch.names(real.store).stream()
                        .filter(name -> name.contains("damaged") && !name.endsWith("-wal")))
                .hasSize(damaged ? 1 : 0);
    }

    @Test
    @Tag("slow")
    void aLineAtTheLimitTravelsUnderASmallHeapAndOneByteMoreIsRefused() throws IOException {
        real.environment.put("OUTBOX_JAVA_OPTS", "-Xmx24m");
        Path file = file("large", "\"" + "x".repeat(Limits.LINE_BYTES - 2) + "\"");
        real.enqueue(url, "--json", "@large");
        real.call("enqueue", url, "--lines", "--json", "@large").ok();
        real.call("discard", 1).ok();
        Body export = real.call("export").ok().stdout();
        real.environment.put("OUTBOX_STORE", directory + "/other");
        real.feed(export.open(), "import", "-").ok();
        real.call("run").ok();
        assertThat(server.requests().get(0).body().checksum())
                .isEqualTo(Body.of(Files.readAllBytes(file)).checksum());
        Files.writeString(file, " ", StandardOpenOption.APPEND);
        assertThat(real.call("enqueue", url, "--lines", "-d", "@large")
                        .expect(65)
                        .err())
                .contains("64 MiB");
    }

    @Test
    void aClosedPipeIsNoErrorButLostOutputIs() {
        real.enqueueLines(Driver.numbers(20_000), url);
        real.command.addAll(0, List.of("sh", "-c", "{ \"$0\" \"$@\"; echo \"exit $?\" >&2; } | head -n 1"));
        assertThat(real.call("list").err()).isEqualTo("exit 0\n");
        assertThat(real.feed("x\n".repeat(50_000), "enqueue", url, "--lines").err())
                .isEqualTo("exit 0\n");
        real.command.set(2, "\"$0\" \"$@\" > /dev/full");
        assertThat(real.call("export").expect(74).err()).contains("cannot write the output");
        assertThat(outbox.count("pending")).isEqualTo(70_000);
    }

    @Test
    void aNameIsLookedUpAfreshAndItsDeadAddressesArePassedOver() throws IOException {
        Server moved = closing(new Server("127.0.0.3", server.port()).start());
        Path hosts = file("hosts", "127.0.0.9 other.test\n");
        real.environment.put("OUTBOX_JAVA_OPTS", "-Djdk.net.hosts.file=" + hosts);
        String named = "http://api.test:" + server.port();
        closing(real.start("run", "--watch", FAST));
        real.enqueue(named, "-d", "first");
        Driver.until(() -> field(1, "last_error").contains("cannot resolve api.test"));
        Files.writeString(hosts, "127.0.0.2 api.test\n127.0.0.1 api.test\n");
        Driver.until(() -> outbox.state(1).equals("delivered"));
        server.close();
        Files.writeString(hosts, "127.0.0.3 api.test\n");
        real.enqueue(named, "-d", "second");
        Driver.until(() -> outbox.state(2).equals("delivered"));
        assertThat(List.of(server.bodies(), moved.bodies())).containsExactly(List.of("first"), List.of("second"));
    }

    @Test
    void anAddressThatSwallowsConnectionsIsPassedOverAfterTheTimeout() throws IOException {
        ServerSocket swamped = closing(new ServerSocket(server.port(), 1, InetAddress.getByName("127.0.0.2")));
        for (int i = 0; i < 2; i++) {
            closing(new Socket(swamped.getInetAddress(), server.port()));
        }
        real.environment.put(
                "OUTBOX_JAVA_OPTS",
                "-Djdk.net.hosts.file="
                        + file("hosts", "127.0.0.2 api.test\n127.0.0.2 api.test\n127.0.0.1 api.test\n"));
        real.enqueue("http://api.test:" + server.port(), "-d", "x");
        real.call("run", "--timeout", "700ms").ok();
        assertThat(server.bodies()).containsExactly("x");
    }

    @Test
    void aNameServerThatNeverAnswersSpendsNothing() {
        // A look-up in a pipe that nobody writes to never returns.
        Programs.run("mkfifo", directory.resolve("hosts")).ok();
        real.environment.put("OUTBOX_JAVA_OPTS", "-Djdk.net.hosts.file=hosts");
        real.call("send", "http://api.test", "-m", "0.5").ok();
        assertThat(real.call("run", "--now", "--timeout", "300ms").expect(75).err())
                .contains("cannot resolve api.test");
        assertThat(List.of(field(1, "state"), field(1, "attempts"), field(1, "may_have_been_applied")))
                .containsExactly("pending", "0", "false");
    }

    @Test
    void aRetryAfterDateIsReadUnderTheLaunchersLocaleData() {
        server.answer(request ->
                Server.reply(503, "", "Date: Sun, 06 Nov 1994 08:49:37 GMT", "Retry-After: Sun Nov  6 09:19:37 1994"));
        real.enqueue(url);
        assertThat(real.call("run").expect(75).err()).contains("next try in 29m");
    }

    /** Of whatever is in the store, so that no file is missed or watched in vain. */
    private Map<String, FileTime> modificationTimes() throws IOException {
        Map<String, FileTime> times = new TreeMap<>();
        for (String name : Scratch.names(real.store)) {
            times.put(name, Files.getLastModifiedTime(real.store.resolve(name)));
        }
        // SQLite's shared memory is no data, and a reader marks its place there.
        times.remove("outbox.db-shm");
        return times;
    }

    @Test
    void aPipeWaitsAtACapWhileARunnerHasSomethingToDeliver() throws IOException {
        kind("max_pending = 3", "max_size = 20");
        server.answer(request ->
                Server.after(Duration.ofMillis(20), Server.status(request.text().startsWith("bad") ? 422 : 200)));
        closing(real.start("run", "--watch"));
        Driver.until(() -> real.call("status").out().contains("Runner: running"));

        Result fed = pipeLines("seq 0 19").ok();

        assertThat(fed.err()).containsOnlyOnce("waiting while the runner delivers");
        Driver.until(() -> server.bodies().equals(Driver.numbers(20)));
        Result stuck = pipeLines("seq -f bad%g 9");
        assertThat(stuck.expect(74).ids()).hasSize(5);
    }

    private Result pipeLines(String source) {
        String script = source + " | \"$0\" enqueue --kind api --lines";
        return Programs.run(
                real.builder().command("/bin/sh", "-c", script, Launcher.SCRIPT.toString()),
                InputStream.nullInputStream());
    }
}
