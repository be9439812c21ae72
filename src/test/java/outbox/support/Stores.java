package outbox.support;

import java.nio.file.Path;
import java.util.Random;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.features.AllFeatures;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.util.Clock;

/** Opens a store as the command line does, for tests that work below that. */
public final class Stores {
    private Stores() {}

    public static Store open(Path directory, Clock clock) {
        return open(directory, clock, () -> StoreConfig.DEFAULT);
    }

    public static Store open(Path directory, Clock clock, Supplier<StoreConfig> config) {
        return new Store(new Folder(directory), clock, warning -> {}, new AllFeatures(config, clock, new Random(1)));
    }
}
