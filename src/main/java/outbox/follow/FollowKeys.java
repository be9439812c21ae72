package outbox.follow;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.PatternSyntaxException;
import outbox.config.StoreConfig;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.Key;
import outbox.config.toml.KeyTable;
import outbox.config.toml.Syntax;
import outbox.config.toml.TomlTable;
import outbox.store.files.Folder;
import outbox.util.Failure;

/** The key {@code follow}: a path, or a table with one. */
public final class FollowKeys {
    private static final KeyTable TABLE = new KeyTable();
    private static final Syntax<Path> PATTERN = Syntax.of(FollowKeys::pattern);
    private static final Key<Path> PATH = TABLE.add(Key.of("path", PATTERN));
    private static final Key<Boolean> HEADER = TABLE.add(Key.withDefault("header", Syntax.FLAG, false));
    private static final Key<FollowSetting> FOLLOW = Key.of(
            "follow",
            TABLE.readBy(table -> new FollowSetting(PATH.get(table), HEADER.get(table)))
                    .orBriefly((kind, key) -> new FollowSetting(PATTERN.read(kind, key), false)));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(FOLLOW), List.of(), FollowKeys::check);

    private FollowKeys() {}

    private static Path pattern(TomlTable table, String key) {
        Path pattern = Syntax.PATH.read(table, key).toAbsolutePath().normalize();
        String given = table.text(key);
        if (given.isEmpty() || given.startsWith("~")) {
            throw table.wrong(key, "must be a whole path, such as \"/var/log/weather/*.log\"");
        }
        if (given.endsWith("/") || pattern.getParent() == null) {
            throw table.wrong(key, "names a folder; to follow its files, add * to it");
        }
        if (given.contains("**")) {
            throw table.wrong(key, "cannot hold **; write one * for each level of folders");
        }
        if (isInStore(pattern, table.directory())) {
            throw table.wrong(key, "is inside the store; give the whole path of files that are elsewhere");
        }
        try {
            pattern.forEach(Glob::check);
        } catch (PatternSyntaxException e) {
            String hint = e.getDescription().contains("]") ? "; write [[] for a plain [" : "";
            throw table.wrong(key, "is not a valid pattern (" + e.getDescription() + ")" + hint);
        }
        return pattern;
    }

    /** A config that is only being checked may lie anywhere, and is then not in a store. */
    private static boolean isInStore(Path pattern, Path directory) {
        return pattern.startsWith(directory.normalize()) && Files.exists(directory.resolve(Folder.CONFIG));
    }

    private static void check(StoreConfig config) {
        if (config.defaults().features().get(FollowSetting.class) != null) {
            throw Failure.config(
                    "defaults.follow: every kind would send the same lines; put it under one [kinds.NAME]");
        }
        config.kinds().forEach((name, kind) -> {
            if (kind.features().get(FollowSetting.class) != null
                    && !kind.endpoint().hasAddress()) {
                throw Failure.config(
                        "kinds." + name + ".follow: the lines have nowhere to go; give the kind a url or exec");
            }
        });
    }
}
