package outbox.config.toml;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * The keys that one TOML table may hold. It refuses any other, suggests the key that was meant, and prints the table.
 * Rows are added while the class that declares them is initialised, and never later.
 */
public final class KeyTable {
    private final Map<String, Key<?>> rows = new LinkedHashMap<>();

    /**
     * Defaults are printed in the order of the rows. Of two keys that a typo is equally near, the first is suggested.
     */
    public <T> Key<T> add(Key<T> key) {
        if (rows.put(key.name(), key) != null) {
            throw new IllegalArgumentException("the config key " + key.name() + " is declared twice");
        }
        return key;
    }

    /** A new table, with {@code more} after the rows of this one. */
    KeyTable plus(List<? extends Key<?>> more) {
        KeyTable both = new KeyTable();
        both.rows.putAll(rows);
        for (Key<?> key : more) {
            both.add(key);
        }
        return both;
    }

    List<String> names() {
        return List.copyOf(rows.keySet());
    }

    /** The syntax of a key whose value is a table of these keys. */
    public <T> Syntax<T> readBy(Function<TomlTable, T> reader) {
        return Syntax.<T>of((outer, key) -> reader.apply(outer.table(key).allowOnly(names(), List.of())))
                .shownBy((outer, key) -> new TomlTable.Entries(shown(outer.table(key))));
    }

    /** The keys that are given, in their own order and with secrets masked, and then the defaults. */
    Map<String, Object> shown(TomlTable given) {
        Map<String, Object> shown = new LinkedHashMap<>(given.entries());
        shown.keySet().retainAll(rows.keySet());
        for (Key<?> key : rows.values()) {
            Object value = key.shown(given);
            if (value != null) {
                shown.put(key.name(), value);
            }
        }
        return shown;
    }
}
