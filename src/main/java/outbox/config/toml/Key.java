package outbox.config.toml;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One row of a {@link KeyTable}: a key's name, how its value is read and shown, and its default. */
public final class Key<T> {
    private final String name;
    private final Syntax<T> syntax;
    private final @Nullable Function<TomlTable, T> fallback;
    private final boolean showsDefault;

    private Key(String name, Syntax<T> syntax, @Nullable Function<TomlTable, T> fallback, boolean showsDefault) {
        this.name = name;
        this.syntax = syntax;
        this.fallback = fallback;
        this.showsDefault = showsDefault;
    }

    /** A key without a default. */
    public static <T> Key<T> of(String name, Syntax<T> syntax) {
        return new Key<>(name, syntax, null, false);
    }

    /** A key whose default {@code outbox config} prints. */
    public static <T> Key<T> withDefault(String name, Syntax<T> syntax, T value) {
        return new Key<>(name, syntax, any -> value, true);
    }

    /** Likewise, where the default follows from other keys of the same table. */
    public static <T> Key<T> withDerivedDefault(String name, Syntax<T> syntax, Function<TomlTable, T> value) {
        return new Key<>(name, syntax, value, true);
    }

    /** A key whose default means "none" or "no limit". A config cannot say that, so it is not printed. */
    public static <T> Key<T> offByDefault(String name, Syntax<T> syntax, T off) {
        return new Key<>(name, syntax, any -> off, false);
    }

    public String name() {
        return name;
    }

    public boolean isIn(TomlTable table) {
        return table.has(name);
    }

    /** The value, or else the default. With neither, a table counts as empty, and any other value as missing. */
    public T get(TomlTable table) {
        if (fallback != null && !isIn(table)) {
            return fallback.apply(table);
        }
        return syntax.read(table, name);
    }

    public @Nullable T orNull(TomlTable table) {
        return isIn(table) ? syntax.read(table, name) : null;
    }

    /** What {@code outbox config} prints for the key; null for nothing. */
    @Nullable
    Object shown(TomlTable table) {
        if (isIn(table)) {
            return syntax.shown(table, name);
        }
        return showsDefault ? syntax.written(get(table)) : null;
    }
}
