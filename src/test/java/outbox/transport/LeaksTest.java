package outbox.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import outbox.support.Driver;
import outbox.support.Scenario;

class LeaksTest extends Scenario {
    private static final int URLS = 20;

    /** A GET goes straight out, and a POST goes through the store and a runner. */
    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST"})
    void aGlobLeavesNoWatchdogAndNoConnectionBehind(String method) throws IOException {
        Set<Thread> earlier = watchdogs();

        outbox.call("curl", "-s", "-X", method, url + "/[1-" + URLS + "]").ok();

        assertThat(server.requests()).hasSize(URLS);
        assertThat(server.connectionsAccepted()).isPositive();
        assertThat(openConnections()).isZero();
        Driver.until(() -> earlier.containsAll(watchdogs()));
    }

    private static Set<Thread> watchdogs() {
        Set<Thread> threads = new HashSet<>(Thread.getAllStackTraces().keySet());
        threads.removeIf(thread -> !thread.getName().equals("watchdog"));
        return threads;
    }

    /** The clients' ends that are established, as the kernel lists them. */
    private long openConnections() throws IOException {
        List<String> sockets = new ArrayList<>();
        for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
            if (Files.exists(table)) {
                sockets.addAll(Files.readAllLines(table));
            }
        }
        String establishedToServer = ":%04X 01 ".formatted(server.port());
        return sockets.stream()
                .filter(line -> line.contains(establishedToServer))
                .count();
    }
}
