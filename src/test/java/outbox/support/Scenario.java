package outbox.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.runner.Plan;
import outbox.runner.Runner;
import outbox.store.Store;
import outbox.store.files.Folder;

/** A scratch store, the real command line, and a server on loopback that is up. */
public abstract class Scenario {
    protected static final List<String> FAST = List.of("--backoff", "5ms", "--max-backoff", "10ms");

    @TempDir
    protected Path directory;

    protected InProcess outbox;
    protected Server server;
    protected String url;

    private final List<AutoCloseable> closeables = new ArrayList<>();

    @BeforeEach
    void setUp() {
        outbox = new InProcess(directory);
        server = closing(new Server().start());
        url = server.url();
    }

    @AfterEach
    void tearDown() throws Exception {
        Collections.reverse(closeables);
        for (AutoCloseable closeable : closeables) {
            closeable.close();
        }
    }

    protected final <T extends AutoCloseable> T closing(T closeable) {
        closeables.add(closeable);
        return closeable;
    }

    /** Configures the kind "api", which points at the server. */
    protected final void kind(String... lines) {
        outbox.configure("[kinds.api]\nurl = \"" + url + "\"\n" + String.join("\n", lines));
    }

    protected final String field(long id, String name) {
        return outbox.show(id).get(name).asText();
    }

    protected final Path file(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    /** A reply that is held back until the latch opens. */
    protected static Server.Reply once(CountDownLatch latch, Server.Reply reply) {
        return out -> {
            Driver.until(() -> latch.getCount() == 0);
            return reply.write(out);
        };
    }

    /** Claims what is due, as a runner would that is then killed. */
    protected final void claimAndDie() {
        ConfigFile file = new ConfigFile(outbox.store.resolve(Folder.CONFIG));
        StoreConfig config = file.exists() ? file.read(AllKeys.OF_FEATURES).config() : StoreConfig.DEFAULT;
        try (Store store = Stores.open(outbox.store, outbox.clock, () -> config)) {
            new Runner(store, () -> config, Plan.of(Plan.Mode.ONCE), outbox.clock, new Random(1), event -> {})
                    .step(List.of());
        }
    }
}
