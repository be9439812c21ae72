package outbox.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.intake.Intake;
import outbox.log.Log;
import outbox.log.Topic;
import outbox.runner.Plan;
import outbox.source.Look;
import outbox.source.SourceContext;
import outbox.store.Store;
import outbox.support.SkewedClock;
import outbox.support.Stores;

/** A followed folder, and a source that looks at it without a runner, so that the stored lines can be compared. */
final class Rig implements AutoCloseable {
    final Path folder;
    final Path log;
    final SkewedClock clock = new SkewedClock();
    final Store store;
    private final Path configFile;
    private StoreConfig config = StoreConfig.DEFAULT;
    private Follow follow;

    /** Each write gets a time of its own, however coarse the file system's clock is. */
    private Instant written = Instant.now();

    Rig(Path directory) throws IOException {
        folder = Files.createDirectories(directory.resolve("logs")).toRealPath();
        log = folder.resolve("app.log");
        configFile = Files.createDirectories(directory.resolve("store")).resolve("outbox.toml");
        store = Stores.open(directory.resolve("store"), clock, () -> config);
        store.create();
        follow = newSource();
        follow("app.log", "");
    }

    void follow(String pattern, String more) throws IOException {
        configure("follow = '" + folder + "/" + pattern + "'\n" + more);
    }

    void configure(String keys) throws IOException {
        Files.writeString(configFile, "[kinds.k]\nurl = 'http://127.0.0.1:1/'\n" + keys);
        config = new ConfigFile(configFile).read(AllKeys.OF_FEATURES).config();
    }

    void restart() {
        follow.look(StoreConfig.DEFAULT);
        follow = newSource();
    }

    Look lookOnce() {
        return follow.look(config);
    }

    Look collect() {
        Look look = lookOnce();
        while (look.hasMore()) {
            look = lookOnce();
        }
        return look;
    }

    /** Collects, and returns all that has ever been stored. */
    List<String> lines() {
        collect();
        return stored();
    }

    List<String> stored() {
        return store.read(transaction ->
                transaction.sql.list("SELECT body FROM operation ORDER BY id", row -> new String(row.bytes(), UTF_8)));
    }

    List<String> logged(Topic topic) {
        return new Log(store, clock)
                .entries().stream()
                        .filter(entry -> entry.topic() == topic)
                        .map(entry -> entry.detail())
                        .toList();
    }

    long number(String query) {
        return store.read(transaction -> transaction.sql.number(query));
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    void append(String text) throws IOException {
        append(log, text.getBytes(UTF_8));
    }

    void append(String name, String text) throws IOException {
        append(file(name), text.getBytes(UTF_8));
    }

    void append(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(file.getParent());
        Files.write(file, bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        if (bytes.length > 0) {
            touch(file);
        }
    }

    void rename(String from, String to) throws IOException {
        Files.createDirectories(file(to).getParent());
        Files.move(file(from), file(to), StandardCopyOption.REPLACE_EXISTING);
    }

    void copy(String from, String to) throws IOException {
        append(file(to), Files.readAllBytes(file(from)));
    }

    void truncate() throws IOException {
        touch(Files.write(log, new byte[0]));
    }

    /** It leaves the original. */
    void pack(String name) throws IOException {
        append(
                file(name + ".gz"),
                Gzip.of(Body.of(Files.readAllBytes(file(name)))).bytes());
    }

    void compress(String name) throws IOException {
        pack(name);
        Files.delete(file(name));
    }

    @Override
    public void close() {
        restart();
        store.close();
    }

    private void touch(Path file) throws IOException {
        written = written.plusMillis(1);
        Files.setLastModifiedTime(file, FileTime.from(written));
    }

    private Follow newSource() {
        Random random = new Random(1);
        return new Follow(new SourceContext(
                store,
                new Intake(store, clock, random),
                Plan.of(Plan.Mode.ONCE),
                clock,
                random,
                () -> {
                    throw new AssertionError("following sends nothing");
                },
                () -> {}));
    }
}
