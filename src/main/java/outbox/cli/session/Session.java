package outbox.cli.session;

import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import outbox.cli.terminal.Output;
import outbox.cli.terminal.Terminal;
import outbox.config.Device;
import outbox.config.StoreConfig;
import outbox.config.Warnings;
import outbox.features.AllFeatures;
import outbox.intake.Intake;
import outbox.log.Attendance;
import outbox.log.Caller;
import outbox.log.Log;
import outbox.model.Event;
import outbox.report.DeviceName;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.files.UnclaimedBodies;
import outbox.transport.Transport;
import outbox.transport.TransportContext;
import outbox.util.Failure;

/** What one command works with: its process, and the store that it names. */
public final class Session implements AutoCloseable {
    public final ProcessContext host;
    public final Output out;
    public final Store store;
    public final Configs configs;
    public final Caller caller;
    public final Log log;

    /** Repeated in suggested commands, so that they work as they stand. */
    private final String storeFlag;

    public Session(ProcessContext host, @Nullable String givenStore) {
        this.host = host;
        out = host.out();
        Folder folder = new Folder(
                host.directory().resolve(givenStore != null ? nonEmpty(givenStore) : usualStore(host.environment())));
        configs = new Configs(folder);
        caller = new Caller(
                user(host.environment()), Long.toString(host.clock().uptime().toNanos()));
        store = new Store(
                folder, host.clock(), this::warn, new AllFeatures(configs, host.clock(), host.random(), caller));
        log = new Log(store, host.clock());
        storeFlag = givenStore == null ? "" : givenStore;
    }

    public Instant now() {
        return host.clock().now();
    }

    /** For a command that sends nothing. It warns if the file is broken. */
    public StoreConfig config() {
        return loadConfig().config();
    }

    public Configs.Loaded loadConfig() {
        Configs.Loaded loaded = configs.load();
        if (loaded.fault() != null) {
            warn(loaded.warning());
        }
        for (String warning : Warnings.of(loaded.config())) {
            warn(warning);
        }
        nameDeviceIfWritten(loaded, this::warn);
        return loaded;
    }

    /** As {@link #loadConfig}, without its warnings. */
    public Configs.Loaded loadConfigQuietly() {
        Configs.Loaded loaded = configs.load();
        nameDeviceIfWritten(loaded, warning -> {});
        return loaded;
    }

    /** Reads {@code device}, unless the config is one that must not be acted on. */
    public void nameDevice(Configs.Loaded loaded, Consumer<String> warnings) {
        if (!loaded.maySend() || loaded.config().features().get(Device.class) == null) {
            return;
        }
        String trouble = deviceName().read(loaded.config());
        if (trouble != null) {
            warnings.accept(trouble);
        }
    }

    public DeviceName deviceName() {
        return new DeviceName(store, transportContext());
    }

    private void nameDeviceIfWritten(Configs.Loaded loaded, Consumer<String> warnings) {
        StoreConfig config = loaded.config();
        if (config.features().get(Device.class) != null && DeviceName.isWrittenUnder(config)) {
            nameDevice(loaded, warnings);
        }
    }

    /** For a command that stores or sends. Only a run notes that the config is mended, so that others pay nothing. */
    public void logBrokenConfig() {
        Failure fault = configs.fault();
        if (fault != null && store.exists()) {
            log.record(new Event.ConfigRead(fault));
        }
    }

    public Attendance attendance() {
        return new Attendance(store, host.clock());
    }

    public Intake intake() {
        return new Intake(store, host.clock(), host.random());
    }

    /** It holds a thread and connections until it is aborted, so abort it when it is no longer needed. */
    public Transport transport() {
        return new Transports(transportContext());
    }

    private TransportContext transportContext() {
        return new TransportContext(
                host.environment(), store.folder().path(), host.clock(), "outbox/" + ProcessContext.version());
    }

    /** A message, after any results so far. */
    public synchronized void say(String sentence) {
        out.flush();
        host.err().sentence(sentence);
        host.err().flush();
    }

    public void warn(String sentence) {
        say("outbox: " + sentence);
    }

    /** Says so if there is no store. The command then goes on with an empty one. */
    public void noteIfNoStore() {
        if (!store.exists()) {
            warn(UnclaimedBodies.withoutDatabase(store.folder())
                    .orElse("there is no store at " + store.folder().path() + " yet"));
        }
    }

    /** A command for the user to type. */
    public String suggest(String words) {
        return "`outbox " + (storeFlag.isEmpty() ? "" : "--store " + Terminal.shellWord(storeFlag) + " ") + words + "`";
    }

    @Override
    public void close() {
        configs.keep();
        store.close();
    }

    /** Under sudo, the person is of more use than the account. */
    private static String user(Map<String, String> environment) {
        String account = System.getProperty("user.name", "?");
        String person = environment.getOrDefault("SUDO_USER", "");
        return person.isEmpty() || person.equals(account) ? account : person + " as " + account;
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
