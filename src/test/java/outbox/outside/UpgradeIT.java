package outbox.outside;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.body.Body;
import outbox.support.Disk;
import outbox.support.Driver;
import outbox.support.Fixture;
import outbox.support.Launcher;
import outbox.support.LocalClient;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.support.TusMock;

/** Beside the real earlier releases, which are built from the repository's history. */
@Tag("outside")
class UpgradeIT extends ProcessScenario {
    enum Release {
        V0_1_0("6af4610"),
        V0_2_0("2e1d8ac");

        private final String commit;

        Release(String commit) {
            this.commit = commit;
        }

        Path home() {
            return Launcher.PROJECT.resolve("target/release-" + commit);
        }

        Launcher in(Path directory) {
            Launcher launcher = new Launcher(directory);
            launcher.command.set(0, home().resolve("scripts/outbox"));
            return launcher;
        }
    }

    @BeforeAll
    static void buildTheOldReleases() throws IOException {
        for (Release release : Release.values()) {
            Result known = Programs.run("git", "-C", Launcher.PROJECT, "cat-file", "-e", release.commit);
            assumeTrue(known.code() == 0, "needs the history");
            Path home = release.home();
            if (!Files.exists(home.resolve("target/lib/outbox.jar"))) {
                Path tar = Files.createDirectories(home).resolve("source.tar");
                Programs.run("git", "-C", Launcher.PROJECT, "archive", "-o", tar, release.commit)
                        .ok();
                Programs.run("tar", "-xf", tar, "-C", home).ok();
                Programs.run("mvn", "-B", "-q", "-f", home, "-Dmaven.test.skip", "package")
                        .ok();
            }
        }
    }

    private Launcher killedAt(String calls, int nth) {
        return killedAt(new Launcher(directory), calls, nth);
    }

    private static Launcher killedAt(Launcher doomed, String calls, int nth) {
        String injection = "inject=?" + calls.replace(",", ",?") + ":signal=KILL:when=" + nth;
        doomed.command.addAll(0, List.of("strace", "-f", "-qq", "-o", "/dev/null", "-e", injection));
        return doomed;
    }

    /** A kill holds each gap between two renames open for as long as the old release needs. */
    @ParameterizedTest
    @EnumSource
    void whatTheOldReleaseAcknowledgesDuringAMigrationIsDelivered(Release old) throws IOException {
        int refusals = 0;
        for (int nth = 1; ; nth++) {
            Scratch.delete(real.store);
            old.in(directory).enqueue(url, "-d", "before");
            if (killedAt("rename,renameat", nth).call("status").code() == 0) {
                break;
            }
            boolean acknowledged =
                    old.in(directory).call("enqueue", url, "-d", "during").code() == 0;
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

    @ParameterizedTest
    @EnumSource
    void theOldRunnerLeavesAndWhatItHadInFlightGoesAgainUnderItsKey(Release old) throws IOException {
        server.inTurn(Server.OK, Server.HANG, Server.OK);
        kind("timeout = \"4s\"", "lease = \"5s\"");
        Programs.Daemon runner = closing(old.in(directory).start("run", "--watch", "--listen"));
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
        assertThat(old.in(directory).call("status").expect(74).err()).contains("newer");
    }

    @ParameterizedTest
    @CsvSource({"V0_1_0, tmpfs", "V0_1_0, ext4", "V0_2_0, tmpfs", "V0_2_0, ext4"})
    void aBacklogFarLargerThanTheReserveIsMigratedAndDrainedOnAFullDisk(Release release, String type)
            throws IOException {
        assumeTrue(Disk.mayMount(directory), "needs the right to mount");
        Disk disk = closing(type.equals("ext4") ? Disk.ext4(directory, "80M") : Disk.tmpfs(directory, "size=64m"));
        Launcher old = release.in(disk.path);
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
        Release.V0_1_0
                .in(disk.path)
                .feed("x".repeat(10_000_000), "enqueue", url, "-d", "@-")
                .ok();
        disk.fill();

        assertThat(real.call("run").expect(74).err()).contains("too full", "what is stored is safe", "Free ");
        assertThat(Release.V0_1_0.in(disk.path).count("pending")).isEqualTo(1);

        disk.unfill();
        real.call("run").ok();
        assertThat(server.requests().get(0).body().length()).isEqualTo(10_000_000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"fsync", "rename,renameat", "unlink,unlinkat"})
    void aMigrationOfFormat2ThatIsKilledAtAnyPointIsFinishedByTheNextCommand(String calls) throws IOException {
        int kills = 0;
        for (int nth = 1; ; nth += calls.equals("fsync") && nth > 12 ? 5 : 1) {
            Fixture.unpack("format-2.zip", directory);
            if (killedAt(calls, nth).call("list").code() == 0) {
                break;
            }
            kills++;
            Fixture.assertOpensWhole(
                    outbox,
                    Files.readString(directory.resolve("list.jsonl")),
                    Files.readString(directory.resolve("export.jsonl")),
                    10);
        }
        assertThat(kills).isGreaterThan(2);
    }

    @Test
    void aMigrationThatTheLastReleaseBeganIsFinished() throws IOException {
        int unfinished = 0;
        for (int nth = 4; ; nth += 9) {
            Fixture.install(real.store);
            if (killedAt(Release.V0_2_0.in(directory), "fsync", nth)
                            .call("status")
                            .code()
                    == 0) {
                break;
            }
            unfinished += Files.exists(real.store.resolve("outbox.db.format1")) ? 1 : 0;
            Fixture.assertOpensWhole(outbox, Fixture.listing(), Fixture.export(), 325);
        }
        assertThat(unfinished).isGreaterThan(3);
    }

    @Test
    void aHalfSentUploadGoesOnAndADiscardedOneIsStillAborted() throws IOException {
        List<Body> completed = new CopyOnWriteArrayList<>();
        TusMock tus = new TusMock(completed::add);
        server.answer(request ->
                "1048576".equals(request.header("Upload-Offset")) ? Server.status(500) : tus.answer(request));
        kind("upload = \"tus\"");
        String clip = "0123456789".repeat(300_000);
        file("clip", clip);
        Launcher old = Release.V0_2_0.in(directory);
        old.enqueue("--kind", "api", "--group", "kept", "-T", "clip");
        long discarded = old.enqueue("--kind", "api", "--group", "discarded", "-T", "clip");
        old.call("run").expect(75);
        old.call("discard", discarded).ok();
        int before = server.writes().size();
        server.answer(tus::answer);

        outbox.call("run", "--now").ok();

        assertThat(server.writes().stream().skip(before).map(Server.Seen::method))
                .containsExactlyInAnyOrder("HEAD", "PATCH", "PATCH", "DELETE");
        assertThat(completed).singleElement().matches(body -> Arrays.equals(body.bytes(), clip.getBytes(UTF_8)));
        assertThat(outbox.count("delivered")).isEqualTo(1);
    }

    @Test
    void aNewRunnerTakesOverFromAnIdleOldOneAndKeepsItsSocket() throws IOException {
        kind();
        Path socket = real.store.resolve("outbox.sock");
        Programs.Daemon old = closing(Release.V0_2_0.in(directory).start("run", "--watch", "--listen"));
        Driver.until(() -> Files.exists(socket));

        closing(real.start("run", "--watch", "--listen"));

        assertThat(old.exitCode()).isEqualTo(66);
        Driver.until(() -> Files.exists(socket));
        assertThat(LocalClient.post(real.store, "/api", "new")).startsWith("HTTP/1.1 202");
        Driver.until(() -> server.bodies().equals(List.of("new")));
    }

    /** Writes grow the most. The first count is nearly all that the reserve covers. */
    @ParameterizedTest
    @CsvSource({"62000, true", "70000, false"})
    void onAFullDiskManyWritesAreEitherMigratedOrLeftToTheOldRelease(int count, boolean fits) throws IOException {
        assumeTrue(Disk.mayMount(directory), "needs the right to mount");
        Disk disk = closing(Disk.tmpfs(directory, "size=64m"));
        real = new Launcher(disk.path);
        Launcher old = Release.V0_2_0.in(disk.path);
        old.enqueueLines(Driver.numbers(count), url, "-X", "PUT");
        disk.fill();

        if (fits) {
            real.call("run", "--limit", 100).expect(75);
        } else {
            assertThat(real.call("run").expect(74).err()).contains("too full", "what is stored is safe", "Free ");
            old.call("run", "--limit", 100).expect(75);
        }

        assertThat(server.bodies()).isEqualTo(Driver.numbers(100));
    }

    /** dpkg would otherwise stop an unattended upgrade with a question, wherever the file has been edited. */
    @Test
    void thePackagesConfigIsTheOneThatWasReleased() {
        String config = "src/main/dist/outbox.toml";
        assertThat(Launcher.PROJECT.resolve(config))
                .hasSameBinaryContentAs(Release.V0_1_0.home().resolve(config));
    }
}
