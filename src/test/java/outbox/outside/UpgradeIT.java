package outbox.outside;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Disk;
import outbox.support.Driver;
import outbox.support.Fixture;
import outbox.support.Launcher;
import outbox.support.LocalClient;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/** Beside the real 0.1.0, which is built from the repository's history. */
@Tag("outside")
class UpgradeIT extends ProcessScenario {
    private static final String RELEASE = "6af4610";
    private static final Path OLD = Launcher.PROJECT.resolve("target/release-" + RELEASE);

    @BeforeAll
    static void buildTheOldRelease() throws IOException {
        assumeTrue(
                Programs.run("git", "-C", Launcher.PROJECT, "cat-file", "-e", RELEASE)
                                .code()
                        == 0,
                "needs the history");
        if (!Files.exists(OLD.resolve("target/lib/outbox.jar"))) {
            Path tar = Files.createDirectories(OLD).resolve("source.tar");
            Programs.run("git", "-C", Launcher.PROJECT, "archive", "-o", tar, RELEASE)
                    .ok();
            Programs.run("tar", "-xf", tar, "-C", OLD).ok();
            Programs.run("mvn", "-B", "-q", "-f", OLD, "-Dmaven.test.skip", "package")
                    .ok();
        }
    }

    private static Launcher old(Path directory) {
        Launcher launcher = new Launcher(directory);
        launcher.command.set(0, OLD.resolve("scripts/outbox"));
        return launcher;
    }

    private Launcher killedAt(String calls, int nth) {
        Launcher doomed = new Launcher(directory);
        String injection = "inject=?" + calls.replace(",", ",?") + ":signal=KILL:when=" + nth;
        doomed.command.addAll(0, List.of("strace", "-f", "-qq", "-o", "/dev/null", "-e", injection));
        return doomed;
    }

    /** A kill holds each gap between two renames open for as long as the old release needs. */
    @Test
    void whatTheOldReleaseAcknowledgesDuringAMigrationIsDelivered() throws IOException {
        int refusals = 0;
        for (int nth = 1; ; nth++) {
            Scratch.delete(real.store);
            old(directory).enqueue(url, "-d", "before");
            if (killedAt("rename,renameat", nth).call("status").code() == 0) {
                break;
            }
            boolean acknowledged =
                    old(directory).call("enqueue", url, "-d", "during").code() == 0;
            refusals += acknowledged ? 0 : 1;
            int sent = server.bodies().size();

            assertThat(outbox.call("run").ok().err()).as("kill " + nth).isEmpty();

            assertThat(server.bodies().stream().skip(sent))
                    .as("kill " + nth)
                    .isEqualTo(acknowledged ? List.of("before", "during") : List.of("before"));
        }
        assertThat(refusals).isPositive();
    }

    @ParameterizedTest
    @ValueSource(strings = {"fsync", "rename,renameat", "unlink,unlinkat"})
    void aMigrationThatIsKilledAtAnyPointIsFinishedByTheNextCommand(String calls) throws IOException {
        int kills = 0;
        // There are many syncs, and most are alike.
        for (int nth = 1; ; nth += calls.equals("fsync") && nth > 12 ? 5 : 1) {
            Fixture.install(real.store);
            if (killedAt(calls, nth).call("status").code() == 0) {
                break;
            }
            kills++;
            Fixture.assertOpensWhole(outbox, Fixture.listing(), Fixture.export(), 325);
        }
        assertThat(kills).isGreaterThan(3);
    }

    @Test
    void theOldRunnerLeavesAndWhatItHadInFlightGoesAgainUnderItsKey() throws IOException {
        server.inTurn(Server.OK, Server.HANG, Server.OK);
        kind("timeout = \"4s\"", "lease = \"5s\"");
        Programs.Daemon runner = closing(old(directory).start("run", "--watch", "--listen"));
        Driver.until(() -> Files.exists(real.store.resolve("outbox.sock")));
        for (String body : Driver.numbers(3)) {
            assertThat(LocalClient.post(real.store, "/api", body)).startsWith("HTTP/1.1 202");
        }
        Driver.until(() -> server.requests().size() == 2);

        assertThat(real.call("enqueue", "--kind", "api", "-d", 3).ok().all()).isEqualTo("4\n");

        assertThat(runner.exitCode()).isEqualTo(66);
        real.call("run", "--drain").ok();
        assertThat(server.bodies()).containsExactly("0", "1", "1", "2", "3");
        assertThat(server.keys().get(2)).isEqualTo(server.keys().get(1));
        real.call("status", "--check").ok();
        assertThat(old(directory).call("status").expect(74).err()).contains("newer");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tmpfs", "ext4"})
    void aBacklogFarLargerThanTheReserveIsMigratedAndDrainedOnAFullDisk(String type) throws IOException {
        assumeTrue(Disk.mayMount(directory), "needs the right to mount");
        Disk disk = closing(type.equals("ext4") ? Disk.ext4(directory, "80M") : Disk.tmpfs(directory, "size=64m"));
        Launcher old = old(disk.path);
        real = new Launcher(disk.path);
        old.configure("[kinds.api]\nurl = \"" + url + "\"\nbatch = { size = 1000 }");
        List<String> lines = IntStream.range(0, 30_000)
                .mapToObj(i -> "{\"k\":\"" + Integer.reverse(i) + "\",\"pad\":\"" + "x".repeat(500) + "\"}")
                .toList();
        old.enqueueLines(lines, "--kind", "api", "--json", "@-", "--key-field", "k");
        old.enqueueLines(Collections.nCopies(8, "y".repeat(700_000)), url);
        disk.fill();

        assertThat(real.call("run").ok().all()).isEqualTo("30008 delivered, 0 parked, 0 waiting\n");
    }

    @Test
    void aBodyThatNeedsMoreRoomThanThereIsLeavesTheOldStoreAsItWas() throws IOException {
        assumeTrue(Disk.mayMount(directory), "needs the right to mount");
        Disk disk = closing(Disk.tmpfs(directory, "size=64m"));
        real = new Launcher(disk.path);
        old(disk.path).feed("x".repeat(10_000_000), "enqueue", url, "-d", "@-").ok();
        disk.fill();

        assertThat(real.call("run").expect(74).err()).contains("too full", "what is stored is safe", "Free ");
        assertThat(old(disk.path).count("pending")).isEqualTo(1);

        disk.unfill();
        real.call("run").ok();
        assertThat(server.requests().get(0).body().length()).isEqualTo(10_000_000);
    }

    /** dpkg would otherwise stop an unattended upgrade with a question, wherever the file has been edited. */
    @Test
    void thePackagesConfigIsTheOneThatWasReleased() {
        String config = "src/main/dist/outbox.toml";
        assertThat(Launcher.PROJECT.resolve(config)).hasSameBinaryContentAs(OLD.resolve(config));
    }
}
