package outbox.cli.session;

import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.config.Warnings;
import outbox.config.toml.ConfigFile;
import outbox.util.Failure;

/** Follows the config as it changes, and logs each change. */
public final class LiveConfig implements Supplier<StoreConfig> {
    private static final long SETTLE_NANOS = 200_000_000;

    private final Configs configs;
    private final UnaryOperator<RetryPolicy> overrides;
    private final Consumer<String> log;
    private final Configs.Loaded first;
    private String version;
    private String candidate;
    private long candidateSince;
    private StoreConfig config;

    public LiveConfig(Configs configs, UnaryOperator<RetryPolicy> overrides, Consumer<String> log) {
        this.configs = configs;
        this.overrides = overrides;
        this.log = log;
        version = configs.file.version();
        candidate = version;
        first = configs.load();
        config = first.config().with(overrides);
    }

    /** The config as it was at the start. Nothing may be sent unless that one is fit for sending. */
    public Configs.Loaded first() {
        return first;
    }

    /** The same instance for as long as nothing has changed. */
    @Override
    public synchronized StoreConfig get() {
        configs.keep();
        ConfigFile file = configs.file;
        String found = file.version();
        // An editor empties or removes the file on its way to saving it, so that counts only once it has lasted.
        if (!found.equals(candidate)) {
            candidate = found;
            candidateSince = System.nanoTime();
        }
        if (!found.equals(version)
                && (file.path().toFile().length() > 0 || System.nanoTime() - candidateSince > SETTLE_NANOS)) {
            version = found;
            Failure fault = reload();
            if (fault != null) {
                log.accept(fault.sentence() + " (keeping the last good config)");
            } else if (file.exists()) {
                log.accept("read the changed " + file.path());
            } else {
                log.accept(file.path() + " is gone; going on without a config");
            }
        }
        return config;
    }

    /** As of the last {@link #get}. */
    public synchronized StoreConfig last() {
        return config;
    }

    private @Nullable Failure reload() {
        try {
            Configs.Loaded loaded = configs.load();
            Warnings.of(loaded.config()).forEach(log);
            config = loaded.fault() == null ? loaded.config().with(overrides) : config.asOutdated();
            return loaded.fault();
        } catch (Failure unusable) {
            return unusable;
        }
    }
}
