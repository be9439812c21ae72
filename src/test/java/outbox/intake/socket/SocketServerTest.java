package outbox.intake.socket;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.intake.Intake;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.support.Driver;
import outbox.support.LocalClient;
import outbox.support.Raw;
import outbox.support.Scenario;
import outbox.support.Server;
import outbox.support.Stores;
import outbox.util.Clock;

class SocketServerTest extends Scenario {
    private Store store;

    private void listen(Duration patience, String... settings) {
        kind(settings);
        store = closing(Stores.open(outbox.store, Clock.SYSTEM));
        store.create();
        StoreConfig config = new ConfigFile(outbox.store.resolve(Folder.CONFIG))
                .read(AllKeys.OF_FEATURES)
                .config();
        closing(new SocketServer(
                SocketPlace.in(store.folder()),
                new Intake(store, Clock.SYSTEM, new Random(1)),
                () -> config,
                stored -> {},
                patience));
    }

    @Test
    void clientsThatHaveLeftHoldNoDescriptors() throws IOException {
        listen(Duration.ofSeconds(10));
        UnixOperatingSystemMXBean system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        long before = system.getOpenFileDescriptorCount();
        long most = before;
        for (int i = 0; i < 100; i++) {
            LocalClient.post(outbox.store, "/api", "x");
            most = Math.max(most, system.getOpenFileDescriptorCount());
        }
        assertThat(most - before).isLessThan(30);
    }

    @Test
    void theRequestIsKeptLessWhatBelongsToTheLocalHop() throws IOException {
        listen(Duration.ofSeconds(10));
        String request = """
                PUT /api/a/b?c=d HTTP/1.1
                Host: outbox
                Connection: X-Hop
                X-Hop: 1
                X-Site: north
                Idempotency-Key: k
                Outbox-Group: till
                Expect: 100-continue
                Transfer-Encoding: chunked

                2
                hi
                0

                """.replace("\n", "\r\n");
        assertThat(LocalClient.exchange(outbox.store, request + request))
                .startsWith("HTTP/1.1 100")
                .containsSubsequence("202", "{\"id\":1,\"key\":\"k\"}", "202", "{\"id\":1,");
        assertThat(field(1, "group")).isEqualTo("till");
        outbox.call("run").ok();
        Server.Seen seen = server.requests().get(0);
        assertThat(List.of(seen.method(), seen.target(), seen.text(), seen.key(), seen.header("X-Site")))
                .containsExactly("PUT", "/a/b?c=d", "hi", "k", "north");
        assertThat(seen.headers())
                .doesNotContainKeys("x-hop", "outbox-group", "transfer-encoding")
                .containsEntry("host", url.substring("http://".length()));
        assertThat(Files.getPosixFilePermissions(outbox.store.resolve("outbox.sock")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @Test
    void eachRefusalIsAProblemDocument() throws IOException {
        listen(Duration.ofSeconds(10), "max_pending = 1");
        Path at = outbox.store;
        LocalClient.post(at, "/api", "a", "Idempotency-Key: k");
        Map<Integer, String> responses = new HashMap<>(Map.of(
                404, LocalClient.post(at, "/other", "a"),
                400, LocalClient.post(at, "/api", "{", "Content-Type: application/json"),
                409, LocalClient.post(at, "/api", "b", "Idempotency-Key: k"),
                413, LocalClient.exchange(at, "POST /api HTTP/1.1\r\nContent-Length: 9999999999\r\n\r\n"),
                431, LocalClient.post(at, "/api", "a", "X: " + "x".repeat(70_000)),
                507, LocalClient.post(at, "/api", "b")));
        outbox.call("pause", "--intake").ok();
        responses.put(403, LocalClient.post(at, "/api", "b"));
        responses.forEach((status, response) -> assertThat(response)
                .startsWith("HTTP/1.1 " + status)
                .contains("application/problem+json", "\"status\":" + status, "\"detail\":"));
        assertThat(LocalClient.exchange(at, "nonsense\r\n\r\n")).startsWith("HTTP/1.1 400");
    }

    @Test
    void halfARequestIsNotStored() throws IOException {
        listen(Duration.ofSeconds(10));
        assertThat(LocalClient.exchange(outbox.store, "POST /api HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf"))
                .isEmpty();
        assertThat(outbox.count("pending")).isZero();
    }

    @Test
    void clientsThatSayNothingAreCutOffAndKeepNobodyOut() throws IOException {
        listen(Duration.ofSeconds(2));
        List<SocketChannel> idle = new ArrayList<>();
        for (int i = 0; i < Listener.CONNECTIONS + 5; i++) {
            idle.add(closing(LocalClient.connect(outbox.store)));
        }
        assertThat(LocalClient.post(outbox.store, "/api", "x")).startsWith("HTTP/1.1 202");
        for (SocketChannel client : idle) {
            assertThat(client.read(ByteBuffer.allocate(1))).isEqualTo(-1);
        }
    }

    @Test
    void requestsThatArriveTogetherShareACommit() throws IOException {
        listen(Duration.ofSeconds(10));
        long before = Raw.commits(outbox.store);
        List<CompletableFuture<String>> responses = store.read(transaction -> {
            List<CompletableFuture<String>> started = Stream.generate(() -> CompletableFuture.supplyAsync(
                            () -> assertDoesNotThrow(() -> LocalClient.post(outbox.store, "/api", "x")),
                            Server::background))
                    .limit(20)
                    .toList();
            Driver.until(() -> Thread.getAllStackTraces().values().stream()
                            .filter(stack -> Arrays.toString(stack).contains("GroupCommit.commit"))
                            .count()
                    == 20);
            return started;
        });
        assertThat(responses).allSatisfy(response -> assertThat(response.join()).startsWith("HTTP/1.1 202"));
        assertThat(Raw.commits(outbox.store) - before).isBetween(1L, 2L);
    }

    @Test
    void aBodyPastTheLimitIsARefusalInTheLog() throws IOException {
        listen(Duration.ofSeconds(10));
        String request = "POST /api/a?b=c HTTP/1.1\r\nHost: outbox\r\nContent-Length: 9000000000\r\n\r\n";
        assertThat(LocalClient.exchange(outbox.store, request)).startsWith("HTTP/1.1 413");
        assertThat(outbox.call("log").ok().out()).contains("refused  api  1", "max_size");
    }
}
