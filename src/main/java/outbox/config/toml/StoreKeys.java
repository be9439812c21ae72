package outbox.config.toml;

import static outbox.config.toml.Key.withDefault;
import static outbox.config.toml.Syntax.SIZE;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;

/** The keys of a whole file: those at its top and those of its kinds, each with what the features add. */
final class StoreKeys {
    static final String DEFAULTS = "defaults";
    static final String KINDS = "kinds";

    private static final KeyTable TABLE = new KeyTable();
    private static final Key<Long> MAX_SIZE = TABLE.add(withDefault("max_size", SIZE, StoreConfig.DEFAULT.maxSize()));

    private final FeatureKeys features;

    StoreKeys(FeatureKeys features) {
        this.features = features;
    }

    KeyTable atTop() {
        return TABLE.plus(features.ofStore());
    }

    KeyTable ofKinds() {
        return KindKeys.TABLE.plus(features.ofKinds());
    }

    StoreConfig read(TomlTable top) {
        List<String> kindKeys = ofKinds().names();
        List<String> topKeys = new ArrayList<>(atTop().names());
        topKeys.addAll(List.of(DEFAULTS, KINDS));
        top.allowOnly(topKeys, kindKeys);

        TomlTable defaults = top.table(DEFAULTS);
        KindConfig ofDefaults = KindReader.read("", defaults.allowOnly(kindKeys, List.of()), features);
        TomlTable kinds = top.table(KINDS);
        Map<String, KindConfig> byName = new HashMap<>();
        for (String name : kinds.keys()) {
            TomlTable kind = Inheritance.apply(kinds.table(name), defaults);
            byName.put(name, KindReader.read(name, kind.allowOnly(kindKeys, List.of()), features));
        }

        NotifyKeys.checkRecipients(defaults, byName);
        for (String name : kinds.keys()) {
            NotifyKeys.checkRecipients(kinds.table(name), byName);
        }
        StoreConfig config = new StoreConfig(
                MAX_SIZE.get(top), FeatureKeys.read(features.ofStore(), top), ofDefaults, byName, false);
        features.check().accept(config);
        return config;
    }
}
