package outbox.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Disk;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;
import outbox.support.Scratch;
import outbox.support.Server;

@Tag("outside")
class FullDiskIT extends ProcessScenario {
    private Disk disk;

    /** The two differ in how they count free space, and in which error they give when there is none. */
    private void mount(String type) throws IOException {
        assumeTrue(Disk.mayMount(directory), "needs the right to mount");
        disk = closing(type.equals("ext4") ? Disk.ext4(directory, "80M") : Disk.tmpfs(directory, "size=64m,noexec"));
        real = new Launcher(disk.path);
        real.environment.put("OUTBOX_JAVA_OPTS", "-Djava.io.tmpdir=" + disk.path);
    }

    @ParameterizedTest
    @ValueSource(strings = {"tmpfs", "ext4"})
    void withNoFreeByteEnqueueRefusesAndTheRestWorkAgainAndAgain(String type) throws IOException {
        mount(type);
        server.answer(request -> Server.reply(request.text().endsWith("7") ? 400 : 200, "r".repeat(4000)));
        real.enqueueLines(Driver.numbers(4000), url);
        real.feed("x".repeat(20_000_000), "enqueue", url, "--kind", "large", "-d", "@-")
                .ok();
        real.enqueueLines(Driver.numbers(20_000), url, "--kind", "unwanted");
        for (int round = 0; round < 4; round++) {
            disk.fill();
            assertThat(real.call("enqueue", url, "-d", "refused").expect(74).err())
                    .contains("full");
            real.call("status", "--check").expect(2);
            real.call("run", "--kind", url.substring("http://".length()), "--limit", 1000)
                    .expect(1);
            disk.fill();
            assertThat(real.call("list-failed", "--ids").ok().ids()).hasSize(100);
            real.call("discard", "--all").ok();
        }
        disk.fill();
        real.call("discard", "--kind", "unwanted", "--state", "pending").ok();
        disk.fill();
        real.call("run").ok();
        assertThat(server.bodies().subList(0, 4000)).isEqualTo(Driver.numbers(4000));
        assertThat(real.count("store_bytes")).isLessThan(1_000_000);
        real.enqueue(url);
        assertThat(Scratch.names(disk.path)).isSubsetOf("filler", "store", "lost+found");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tmpfs", "ext4"})
    void aQueueThatFillsTheDiskItselfStillDrains(String type) throws IOException {
        mount(type);
        Result fed = real.feed(("x".repeat(3000) + "\n").repeat(30_000), "enqueue", url, "--lines")
                .expect(74);
        assertThat(fed.ids()).hasSizeGreaterThan(10_000);
        disk.fill();
        assertThat(real.call("run", "--json").ok().row().get("delivered").asInt())
                .isEqualTo(fed.ids().size());
    }

    @Test
    void aSmallStoreThatIsDamagedOnAFullDiskIsSalvagedFromTheReserve() throws IOException {
        mount("tmpfs");
        real.enqueueLines(Driver.numbers(1000), url);
        Files.write(real.store.resolve("outbox.db"), new byte[100], StandardOpenOption.WRITE);
        disk.fill();
        assertThat(real.call("run").ok().err()).contains("damaged", "none was lost");
        assertThat(server.bodies()).isEqualTo(Driver.numbers(1000));
    }

    @Test
    void inputThatAFullDiskHoldsUpIsAFaultThatIsToldOnce() throws IOException {
        mount("tmpfs");
        Path camera = Files.createDirectory(disk.path.resolve("camera"));
        Path lines = Files.createFile(disk.path.resolve("app.log"));
        real.enqueue(url, "-d", "first");
        Files.writeString(real.store.resolve("outbox.toml"), """
                [kinds.camera]
                url = '%s'
                spool = { path = '%s', settle = '0s' }
                [kinds.lines]
                url = '%s'
                follow = '%s'
                """.formatted(url, camera, url, lines));
        real.call("run").ok();
        Files.writeString(camera.resolve("photo"), "p");
        Files.writeString(lines, "line\n");
        disk.fill();

        assertThat(real.call("run", "--quiet").expect(75).err())
                .contains("input of camera", "input of lines", "disk is too full");
        assertThat(real.call("run", "--quiet").expect(75).all()).isEmpty();
        assertThat(real.call("status").ok().out())
                .contains("input of camera", "input of lines")
                .doesNotContain("max_size");

        disk.unfill();
        real.call("run").ok();
        assertThat(server.bodies()).containsExactlyInAnyOrder("first", "p", "line");
        real.call("status", "--check").ok();
    }

    @Test
    void aResidentRunnerOutlivesAFullDisk() throws IOException {
        mount("ext4");
        Server api = closing(new Server());
        real.enqueueLines(Driver.numbers(2000), api.url());
        Programs.Daemon runner = closing(real.start("run", "--watch", FAST));
        Driver.until(() -> !real.show(1).get("last_error").isNull());
        disk.fill();
        api.start();
        Driver.until(() -> api.requests().size() == 2000);
        disk.unfill();
        real.enqueue(api.url(), "-d", 2000);
        Driver.until(() -> api.requests().size() == 2001);
        assertThat(runner.terminate()).isZero();
        assertThat(api.bodies()).isEqualTo(Driver.numbers(2001));
    }

    @Test
    void aBacklogThatExpiresOnAFullDiskLeavesRoomToDeliverTheRest() throws IOException {
        mount("tmpfs");
        real.enqueueLines(Driver.numbers(60_000), url, "--ttl", "1ms");
        real.enqueue(url, "-d", "fresh");
        disk.fill();

        real.call("run", "--quiet").expect(1);

        assertThat(server.bodies()).containsExactly("fresh");
        assertThat(real.count("parked")).isEqualTo(60_000);
    }

    private void configure(String... lines) throws IOException {
        Files.createDirectories(real.store);
        Files.writeString(
                real.store.resolve("outbox.toml"), "[kinds.api]\nurl = '" + url + "'\n" + String.join("\n", lines));
    }

    @ParameterizedTest
    @ValueSource(strings = {"tmpfs", "ext4"})
    void onReplyGetsEachReplyThoughTogetherTheyExceedTheReserve(String type) throws IOException {
        mount(type);
        Path heard = directory.resolve("heard");
        configure("on_reply = ['sh', '-c', 'wc -c >> " + heard + "']");
        server.answer(request -> Server.reply(200, "r".repeat(100_000)));
        real.enqueueLines(Driver.numbers(60), "--kind", "api");
        disk.fill();
        real.call("run").ok();
        assertThat(Files.readAllLines(heard)).hasSize(60).containsOnly("100000");
    }

    @Test
    void aRefusalIsLoggedAndAnAmendmentBlamesTheDisk() throws IOException {
        mount("tmpfs");
        real.enqueue(url, "-d", "bad");
        disk.fill();
        real.call("enqueue", url, "-d", "refused").expect(74);
        assertThat(real.call("amend", 1, "--exec", "sed s/bad/ok/").expect(74).err())
                .contains("free some space", "Nothing was changed")
                .doesNotContain("the command");
        disk.unfill();
        assertThat(real.call("status", "--check").expect(1).out()).contains("refused in the last hour");
    }
}
