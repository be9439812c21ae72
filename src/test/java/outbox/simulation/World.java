package outbox.simulation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllFeatures;
import outbox.features.AllKeys;
import outbox.store.Store;
import outbox.store.files.Folder;
import outbox.store.tables.Feature;

/** What a story takes place in. All its chance comes from one seed, so the seed replays it exactly. */
record World(Random random, SimulatedClock clock, Path directory, Fault fault) {
    static World of(long seed, Path directory, Fault fault) {
        // Neighbouring seeds of java.util.Random begin alike.
        Random random = new Random(new SplittableRandom(seed).nextLong());
        return new World(random, new SimulatedClock(), directory, fault);
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return least + random.nextInt(most - least + 1);
    }

    /** Stories write their configs as users do, so that they need not follow the classes that hold one. */
    StoreConfig config(String toml) {
        try {
            // A config's folder is taken for the store's, which a spool may not be inside.
            Path folder = Files.createDirectories(directory.resolve("config"));
            Path file = Files.writeString(folder.resolve("story.toml"), fault.config(toml));
            return new ConfigFile(file).read(AllKeys.OF_FEATURES).config();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Creates the store if need be. A store warns only when it has found itself inconsistent, so that fails. */
    Store open(Path path, Supplier<StoreConfig> config) {
        Feature.Factory all = new AllFeatures(config, clock, random);
        Store store = new Store(
                new Folder(path),
                clock,
                warning -> Ledger.check(false, warning),
                transaction -> new LogLedger(transaction, config).around(fault.features(all.in(transaction))));
        store.create();
        fault.plantIn(store);
        return store;
    }
}
