package outbox.spool;

import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.Key;
import outbox.config.toml.KeyTable;
import outbox.config.toml.Syntax;
import outbox.config.toml.TomlTable;
import outbox.source.PathSetting;
import outbox.util.Failure;

/** The key {@code spool}. */
public final class SpoolKeys {
    private static final KeyTable TABLE = new KeyTable();
    private static final Key<Path> PATH = TABLE.add(Key.of("path", Syntax.of(SpoolKeys::folder)));
    private static final Key<Duration> SETTLE =
            TABLE.add(Key.withDefault("settle", Syntax.DURATION, SpoolSetting.USUAL_SETTLE));
    private static final Key<NameTemplate> AS = TABLE.add(Key.withDefault(
            "as",
            Syntax.parsedBy(NameTemplate::parse).writtenBy(template -> Syntax.quoted(template.text())),
            NameTemplate.USUAL));

    private static final Key<SpoolSetting> SPOOL = Key.of(
            "spool",
            TABLE.readBy(table -> new SpoolSetting(PATH.get(table), SETTLE.get(table), AS.get(table)))
                    .orBriefly((kind, key) ->
                            new SpoolSetting(folder(kind, key), SpoolSetting.USUAL_SETTLE, NameTemplate.USUAL)));

    public static final FeatureKeys KEYS = new FeatureKeys(List.of(SPOOL), List.of(), SpoolKeys::check);

    private SpoolKeys() {}

    private static Path folder(TomlTable table, String key) {
        Path folder = Syntax.PATH.read(table, key);
        if (Overlap.between(folder, table.directory())) {
            throw table.wrong(
                    key,
                    "may not contain the store " + table.directory()
                            + " or lie inside it; give the absolute path of another folder");
        }
        return folder;
    }

    private static void check(StoreConfig config) {
        if (config.defaults().features().get(SpoolSetting.class) != null) {
            throw Failure.config("defaults.spool: a folder feeds one kind; move it under [kinds.NAME]");
        }
        Map<String, Path> earlier = new LinkedHashMap<>();
        new TreeMap<>(config.kinds()).forEach((name, kind) -> {
            SpoolSetting spool = kind.features().get(SpoolSetting.class);
            if (spool == null) {
                return;
            }
            checkKind(name, kind);
            checkTakesNoOthersFiles(name, spool, config);
            earlier.forEach((other, folder) -> {
                if (Overlap.between(spool.path(), folder)) {
                    throw wrong(
                            name,
                            "shares files with the spool of the kind " + other + "; give each a folder of its own");
                }
            });
            earlier.put(name, spool.path());
        });
    }

    private static void checkTakesNoOthersFiles(String name, SpoolSetting spool, StoreConfig config) {
        config.kinds().forEach((other, kind) -> {
            for (Record setting : kind.features().byType().values()) {
                if (setting instanceof PathSetting files && Overlap.between(spool.path(), files.reads())) {
                    throw wrong(
                            name, "would take away the files that the kind " + other + " reads; keep those outside it");
                }
            }
        });
    }

    private static void checkKind(String name, KindConfig kind) {
        if (!kind.endpoint().hasAddress()) {
            throw wrong(name, "its files have nowhere to go; give the kind a url or an exec");
        }
        if (kind.batching() != null) {
            throw wrong(name, "cannot go with batch, since each file is sent by itself; remove one of them");
        }
        if (!kind.stamp().isEmpty()) {
            throw wrong(name, "cannot go with stamp, since files are sent unchanged; remove one of them");
        }
    }

    private static Failure wrong(String kind, String why) {
        return Failure.config("kinds." + kind + ".spool: " + why);
    }
}
