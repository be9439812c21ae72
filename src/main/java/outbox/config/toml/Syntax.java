package outbox.config.toml;

import com.fasterxml.jackson.core.JsonToken;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import outbox.body.Json;
import outbox.request.Secrets;
import outbox.util.Durations;
import outbox.util.Labels;
import outbox.util.Numbers;
import outbox.util.Sizes;

/** How one sort of value is read from a config, and how {@code outbox config} prints it. Many keys share each. */
public final class Syntax<T> {
    public static final Syntax<String> TEXT = of(TomlTable::text).writtenBy(Syntax::quoted);
    public static final Syntax<Boolean> FLAG =
            Syntax.<Boolean>of(TomlTable::flag).writtenBy(Syntax::bare);
    public static final Syntax<Integer> COUNT = parsedBy(Numbers::positive).writtenBy(Syntax::bare);
    public static final Syntax<Long> SIZE = parsedBy(Sizes::parse).writtenBy(bytes -> quoted(Sizes.format(bytes)));
    public static final Syntax<Duration> DURATION = parsedBy(Durations::parse).writtenBy(Syntax::exact);
    public static final Syntax<Duration> POSITIVE_DURATION =
            parsedBy(Durations::parsePositive).writtenBy(Syntax::exact);
    public static final Syntax<Path> PATH = of(TomlTable::file);
    public static final Syntax<List<String>> COMMAND = of(TomlTable::command).shownBy(Syntax::programOnly);

    private final BiFunction<TomlTable, String, T> reader;
    private final @Nullable BiFunction<TomlTable, String, Object> display;
    private final @Nullable Function<T, Json.Scalar> writer;

    private Syntax(
            BiFunction<TomlTable, String, T> reader,
            @Nullable BiFunction<TomlTable, String, Object> display,
            @Nullable Function<T, Json.Scalar> writer) {
        this.reader = reader;
        this.display = display;
        this.writer = writer;
    }

    /** {@code reader} gets the table that holds the key, and the key's name. The value is printed as it was given. */
    public static <T> Syntax<T> of(BiFunction<TomlTable, String, T> reader) {
        return new Syntax<>(reader, null, null);
    }

    /** A string or a number. If {@code parser} refuses it, the message is prefixed with the key. */
    public static <T> Syntax<T> parsedBy(Function<String, T> parser) {
        return of((table, key) -> table.checked(key, table.scalar(key).text(), parser));
    }

    public static <E extends Enum<E>> Syntax<E> oneOf(E[] choices) {
        return Syntax.<E>parsedBy(text -> Labels.parse(choices, text)).writtenBy(choice -> quoted(Labels.of(choice)));
    }

    /** Prints something else in place of a given value, as any value that may hold a secret must. */
    public Syntax<T> shownBy(BiFunction<TomlTable, String, Object> other) {
        return new Syntax<>(reader, other, writer);
    }

    /** Like {@link #shownBy}, for each entry of a table whose keys the user chooses. */
    public Syntax<T> eachShownBy(BiFunction<TomlTable, String, Object> entry) {
        return shownBy((outer, key) -> {
            TomlTable table = outer.table(key);
            Map<String, Object> shown = new LinkedHashMap<>();
            for (String name : table.keys()) {
                shown.put(name, entry.apply(table, name));
            }
            return new TomlTable.Entries(shown);
        });
    }

    /** Says how a default is printed. */
    public Syntax<T> writtenBy(Function<T, Json.Scalar> other) {
        return new Syntax<>(reader, display, other);
    }

    /** A table in this syntax, or else a single value that {@code brief} reads. */
    public Syntax<T> orBriefly(BiFunction<TomlTable, String, T> brief) {
        return Syntax.<T>of((table, key) -> table.isTable(key) ? read(table, key) : brief.apply(table, key))
                .shownBy((table, key) -> table.isTable(key) ? shown(table, key) : table.value(key));
    }

    /** Written and printed as this one, and read into another type. */
    public <R> Syntax<R> into(Function<T, R> wrapper) {
        return new Syntax<>(reader.andThen(wrapper), display, null);
    }

    /** One value in this syntax, or a list of at least one. */
    Syntax<List<T>> oneOrSeveral() {
        return Syntax.of(this::readEach).shownBy(this::showEach);
    }

    private List<T> readEach(TomlTable table, String key) {
        if (!table.isList(key)) {
            return List.of(read(table, key));
        }
        TomlTable elements = table.elements(key);
        if (elements.keys().isEmpty()) {
            throw table.wrong(key, "is an empty list; give at least one, or remove the key");
        }
        return elements.keys().stream().map(element -> read(elements, element)).toList();
    }

    private Object showEach(TomlTable table, String key) {
        if (!table.isList(key)) {
            return shown(table, key);
        }
        TomlTable elements = table.elements(key);
        return elements.keys().stream().map(element -> shown(elements, element)).toList();
    }

    public static Json.Scalar quoted(String text) {
        return new Json.Scalar(JsonToken.VALUE_STRING, text);
    }

    /** A number or a boolean. */
    public static Json.Scalar bare(Object value) {
        return new Json.Scalar(JsonToken.VALUE_EMBEDDED_OBJECT, value.toString());
    }

    public T read(TomlTable table, String key) {
        return reader.apply(table, key);
    }

    Object shown(TomlTable table, String key) {
        return display == null ? table.value(key) : display.apply(table, key);
    }

    Json.Scalar written(T value) {
        if (writer == null) {
            throw new IllegalStateException("a default that is printed needs a syntax with writtenBy");
        }
        return writer.apply(value);
    }

    private static Json.Scalar exact(Duration duration) {
        return quoted(Durations.exact(duration));
    }

    /** Any of a command's arguments may be a secret. */
    private static Object programOnly(TomlTable table, String key) {
        List<?> words = (List<?>) table.value(key);
        return words.size() == 1 ? words : List.of(words.get(0), quoted(Secrets.MASK));
    }
}
