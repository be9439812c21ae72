package outbox.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import outbox.support.Driver;
import outbox.support.LocalClient;
import outbox.support.ProcessScenario;
import outbox.support.Programs;
import outbox.support.Result;

class SharedSocketIT extends ProcessScenario {
    private Path socket;

    /** As a user without a name, in the group {@code gid}. */
    private Result post(int uid, int gid, String target, Object... flags) {
        return Programs.run(
                "setpriv",
                "--reuid",
                uid,
                "--regid",
                gid,
                "--clear-groups",
                "curl",
                "-qsS",
                "--path-as-is",
                "--unix-socket",
                socket,
                "-w",
                "%{http_code}",
                "-o",
                "/dev/null",
                List.of(flags),
                "http://outbox" + target);
    }

    @Test
    void aGroupMayAddAndEachUserMayReplaceOnlyTheirOwn() throws IOException {
        assumeTrue(ROOT && Files.exists(Path.of("/usr/bin/curl")), "needs curl, and the right to change user");
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
        socket = directory.resolve("shared.sock");
        kind();
        outbox.call("pause").ok();
        closing(real.start("run", "--watch", "--listen", "--socket", socket, "--socket-group", 61_000));
        Driver.until(() -> Files.exists(socket));
        List<String> replace = List.of("-H", "Outbox-Replace: true");
        assertThat(post(61_001, 61_000, "/api", "-d", "old").out()).isEqualTo("202");
        assertThat(post(61_002, 61_000, "/api", "-d", "theirs", "-H", "Outbox-TTL: 1h")
                        .out())
                .isEqualTo("202");
        assertThat(post(61_001, 61_000, "/api", "-d", "new", replace, "-H", "Outbox-After: 2")
                        .out())
                .isEqualTo("202");
        assertThat(post(61_001, 61_000, "/api/%2e%2e/admin", "-d", "x").out()).isEqualTo("400");
        assertThat(post(61_001, 61_000, "/api", "-H", "Outbox-TTL: soon").out()).isEqualTo("400");
        assertThat(post(61_001, 61_000, "/api", "-H", "Outbox-After: 9").out()).isEqualTo("404");
        assertThat(post(61_001, 61_001, "/api", "-d", "stranger").code()).isEqualTo(7);
        assertThat(LocalClient.post(real.store, "/api", "owner")).contains("202");
        outbox.call("resume").ok();
        Driver.until(() -> server.writes().size() == 3);
        assertThat(server.bodies()).containsExactly("theirs", "new", "owner");
        assertThat(server.writes())
                .allMatch(request -> request.headers().keySet().stream().noneMatch(name -> name.startsWith("outbox-")));
    }

    @Test
    void aFileOrALiveSocketIsNotReplaced() throws IOException {
        Path precious = file("precious", "data");
        assertThat(outbox.call("run", "--watch", "--socket", precious)
                        .expect(74)
                        .err())
                .contains("in the way");
        closing(outbox.startRunner("--watch", "--socket", "s"));
        assertThat(outbox.call("--store", "other", "run", "--watch", "--socket", "s")
                        .expect(74)
                        .err())
                .contains("listens");
        assertThat(precious).hasContent("data");
    }
}
