package outbox.cli;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.config.toml.ConfigFile;
import outbox.intake.CurlData;
import outbox.intake.Intake;
import outbox.store.Folder;
import outbox.store.Store;
import outbox.transport.Surroundings;
import outbox.transport.Transport;
import outbox.transport.Transports;
import outbox.util.Failure;

/** What one command works with: its process, and the store that it names. */
final class Session implements AutoCloseable {
    final Host host;
    final Output out;
    final Store store;
    final ConfigFile configFile;

    /** Repeated in suggested commands, so that they work as they stand. */
    private final String storeFlag;

    Session(Host host, @Nullable String givenStore) {
        this.host = host;
        out = host.out();
        Folder folder = new Folder(
                host.directory().resolve(givenStore != null ? nonEmpty(givenStore) : usualStore(host.environment())));
        store = new Store(folder, host.clock(), this::warn);
        configFile = new ConfigFile(folder.resolve(Folder.CONFIG));
        storeFlag = givenStore == null ? "" : givenStore;
    }

    Instant now() {
        return host.clock().now();
    }

    Intake intake() {
        return new Intake(store, host.clock(), host.random());
    }

    CurlData data() {
        return new CurlData(host.directory(), host.in(), store.folder());
    }

    Transport transport() {
        return new Transports(
                new Surroundings(host.environment(), store.folder().path(), host.clock(), "outbox/" + Cli.version()));
    }

    /** A message, after any results so far. */
    synchronized void say(String sentence) {
        out.flush();
        host.err().sentence(sentence);
        host.err().flush();
    }

    void warn(String sentence) {
        say("outbox: " + sentence);
    }

    /** Says so if there is no store. The command then goes on with an empty one. */
    void noteIfNoStore() {
        if (!store.exists()) {
            warn("there is no store at " + store.folder().path() + " yet");
        }
    }

    /** A command for the user to type. */
    String suggest(String words) {
        return "`outbox " + (storeFlag.isEmpty() ? "" : "--store " + Terminal.shellWord(storeFlag) + " ") + words + "`";
    }

    @Override
    public void close() {
        store.close();
    }

    private static String nonEmpty(String directory) {
        if (directory.isEmpty()) {
            throw Failure.usage("--store is empty");
        }
        return directory;
    }

    private static String usualStore(Map<String, String> environment) {
        String named = environment.getOrDefault("OUTBOX_STORE", "");
        if (!named.isEmpty()) {
            return named;
        }
        String state = environment.getOrDefault("XDG_STATE_HOME", "");
        if (state.startsWith("/")) {
            return state + "/outbox";
        }
        String home = environment.getOrDefault("HOME", "");
        home = home.isEmpty() ? System.getProperty("user.home", "") : home;
        if (!home.startsWith("/")) {
            throw Failure.usage(
                    "there is no home directory to keep the store in; give --store DIR or set OUTBOX_STORE");
        }
        return home + "/.local/state/outbox";
    }
}
