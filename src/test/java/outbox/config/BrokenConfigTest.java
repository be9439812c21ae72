package outbox.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Scenario;

class BrokenConfigTest extends Scenario {
    @ParameterizedTest
    @ValueSource(strings = {"timeuot = 5", "[kinds.api", "", "\n", "\0\0\0"})
    void theLastGoodOneStandsIn(String broken) {
        kind("bearer = \"hush\"");
        outbox.enqueue("--kind", "api", "-d", "0");
        outbox.configure(broken);

        assertThat(outbox.call("enqueue", "--kind", "api", "-d", "1").ok().err())
                .contains("last good config");
        outbox.call("run").expect(78);
        outbox.call("send", "--kind", "api", "-d", "2", "--require-delivery").ok();

        assertThat(server.bodies()).isEqualTo(Driver.numbers(3));
        assertThat(server.requests())
                .allMatch(request -> request.header("Authorization").equals("Bearer hush"));
    }

    @Test
    void withNoGoodOneYetOperationsAreKeptAndNothingIsSent() {
        kind("timeuot = 5");

        outbox.enqueue("--kind", "api", "-d", "0");
        assertThat(outbox.call("send", url, "--kind", "api", "-d", "1").ok().err())
                .contains("timeuot", "queued");
        outbox.call("run").expect(78);
        assertThat(server.requests()).isEmpty();

        kind();
        outbox.call("run").ok();
        assertThat(server.bodies()).isEqualTo(Driver.numbers(2));
    }

    @Test
    void oneThatAnyoneCouldHaveWrittenNeverBecomesTheLastGoodOne() throws IOException {
        outbox.configure("[kinds.api]\nexec = [\"touch\", \"ran\"]");
        Files.setPosixFilePermissions(
                outbox.store.resolve("outbox.toml"), PosixFilePermissions.fromString("rw-rw-rw-"));
        outbox.enqueue("--kind", "api");
        outbox.configure("broken");

        outbox.call("run").expect(78);

        assertThat(outbox.store.resolve("ran")).doesNotExist();
    }

    @Test
    void oneThatWasRemovedDoesNotComeBack() throws IOException {
        kind();
        outbox.enqueue("--kind", "api");
        Files.delete(outbox.store.resolve("outbox.toml"));
        outbox.call("run").expect(75);
        outbox.configure("broken");

        outbox.call("run").expect(78);

        assertThat(server.requests()).isEmpty();
    }

    @Test
    void aDownloadRunsNoCommandFromOneThatAnyoneCouldHaveWritten() throws IOException {
        kind("bearer = { command = [\"touch\", \"ran\"] }");
        Files.setPosixFilePermissions(
                outbox.store.resolve("outbox.toml"), PosixFilePermissions.fromString("rw-rw-rw-"));
        assertThat(outbox.call("curl", "--no-keep", "-s", "--kind", "api", "/x", "-o", "saved")
                        .expect(78)
                        .err())
                .contains("chmod");
        assertThat(outbox.store.resolve("ran")).doesNotExist();
        assertThat(server.requests()).isEmpty();
    }
}
