package outbox.config.toml;

import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.util.Failure;

/** Follows a config file as it changes, and keeps the last good one. The first must be good. */
public final class LiveConfig implements Supplier<StoreConfig> {
    private static final long SETTLE_NANOS = 200_000_000;

    private final ConfigFile file;
    private final UnaryOperator<RetryPolicy> overrides;
    private final Consumer<String> log;
    private String version;
    private String candidate;
    private long candidateSince;
    private StoreConfig config;

    public LiveConfig(ConfigFile file, UnaryOperator<RetryPolicy> overrides, Consumer<String> log) {
        this.file = file;
        this.overrides = overrides;
        this.log = log;
        version = file.version();
        candidate = version;
        config = file.readTrusted().with(overrides);
    }

    /** The same instance for as long as nothing has changed. */
    @Override
    public synchronized StoreConfig get() {
        String found = file.version();
        // An editor empties or removes the file on its way to saving it, so that counts only once it has lasted.
        if (!found.equals(candidate)) {
            candidate = found;
            candidateSince = System.nanoTime();
        }
        if (!found.equals(version)
                && (file.path().toFile().length() > 0 || System.nanoTime() - candidateSince > SETTLE_NANOS)) {
            version = found;
            try {
                config = file.readTrusted().with(overrides);
                log.accept(
                        file.exists()
                                ? "read the changed " + file.path()
                                : file.path() + " is gone; going on without a config");
            } catch (Failure e) {
                log.accept(e.sentence() + " (keeping the last good config)");
            }
        }
        return config;
    }

    /** As of the last {@link #get}. */
    public synchronized StoreConfig last() {
        return config;
    }
}
