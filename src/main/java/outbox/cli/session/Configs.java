package outbox.cli.session;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.config.StoreConfig;
import outbox.config.toml.ConfigFile;
import outbox.features.AllKeys;
import outbox.store.files.Folder;
import outbox.util.Failure;

/** The store's config, and the last good one, which stands in while that is broken. */
public final class Configs implements Supplier<StoreConfig> {
    /**
     * The config in effect.
     *
     * @param fault what is wrong with the file; null if nothing is
     * @param maySend false if {@code config} is fit only for storing operations
     */
    public record Loaded(StoreConfig config, @Nullable Failure fault, boolean maySend) {
        public void checkMaySend() {
            if (!maySend) {
                throw requireNonNull(fault);
            }
        }

        public String warning() {
            return requireNonNull(fault).sentence()
                    + (maySend ? " (going on with the last good config)" : " (nothing is sent until it is mended)");
        }
    }

    /** Compressed for the sake of gzip's checksum. */
    private static final String LAST_GOOD = Folder.CONFIG + ".good.gz";

    public final ConfigFile file;
    private final ConfigFile lastGood;
    private final Folder folder;
    private @Nullable String unkept;
    private volatile @Nullable StoreConfig inEffect;
    private volatile @Nullable Failure lastFault;

    Configs(Folder folder) {
        this.folder = folder;
        file = new ConfigFile(folder.resolve(Folder.CONFIG));
        lastGood = new ConfigFile(folder.resolve(LAST_GOOD));
    }

    /** The config that was last loaded. A command that has not needed one so far loads it now. */
    @Override
    public StoreConfig get() {
        StoreConfig loaded = inEffect;
        return loaded != null ? loaded : load().config();
    }

    public synchronized Loaded load() {
        Loaded loaded = read();
        lastFault = loaded.fault();
        // Whoever has had a good one goes on with that.
        if (loaded.fault() == null || inEffect == null) {
            inEffect = loaded.config();
        }
        return loaded;
    }

    /** What was wrong with the file when it was last loaded; null if nothing was. */
    public @Nullable Failure fault() {
        return lastFault;
    }

    private Loaded read() {
        if (!exists()) {
            lastGood.path().toFile().delete();
            return new Loaded(StoreConfig.DEFAULT, null, true);
        }
        ConfigFile.Contents contents;
        try {
            contents = file.read(AllKeys.OF_FEATURES);
        } catch (Failure fault) {
            return standIn(fault);
        }
        if (contents.distrust() != null) {
            return new Loaded(contents.config(), contents.distrust(), false);
        }
        if (contents.text().isBlank() && lastGood.exists()) {
            return standIn(Failure.config(file.path() + " has become empty; restore it, or remove it to do without"));
        }
        unkept = contents.text().isBlank() ? null : contents.text();
        keep();
        return new Loaded(contents.config(), null, true);
    }

    /** Copies the config that was last loaded, once there is a store to keep it in. */
    synchronized void keep() {
        String text = unkept;
        if (text == null || folder.size(Folder.DATABASE) == 0) {
            return;
        }
        unkept = null;
        try {
            if (!isKept(text)) {
                folder.replace(LAST_GOOD, Gzip.of(Body.of(text)));
            }
        } catch (IOException e) {
            // The disk is full, and the next command tries again. An older one must not come back meanwhile.
            lastGood.path().toFile().delete();
        }
    }

    private boolean isKept(String text) {
        try {
            return lastGood.text().equals(text);
        } catch (IOException | Failure missingOrDamaged) {
            return false;
        }
    }

    /** A store that may not be looked into is not one without a config. */
    private boolean exists() {
        try {
            return file.exists() || folder.has(Folder.CONFIG);
        } catch (IOException e) {
            throw folder.unusable(e);
        }
    }

    private Loaded standIn(Failure fault) {
        try {
            ConfigFile.Contents contents = lastGood.read(AllKeys.OF_FEATURES);
            return new Loaded(contents.config().asOutdated(), fault, contents.distrust() == null);
        } catch (Failure none) {
            return new Loaded(StoreConfig.DEFAULT.asOutdated(), fault, false);
        }
    }
}
