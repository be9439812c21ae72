package outbox.config.toml;

import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import outbox.body.Json;
import outbox.util.Failure;
import outbox.util.Suggestions;

/** A TOML table that knows its own name, so that it can say which key is wrong. */
final class TomlTable {
    /** A nested table as parsed. The other values are lists and {@link Json.Scalar}s. */
    record Entries(Map<String, Object> map) {}

    private final String name;
    private final Map<String, Object> entries;

    TomlTable(String name, Map<String, Object> entries) {
        this.name = name;
        this.entries = entries;
    }

    Set<String> keys() {
        return entries.keySet();
    }

    boolean has(String key) {
        return entries.containsKey(key);
    }

    Map<String, Object> entries() {
        return entries;
    }

    boolean isTable(String key) {
        return entries.get(key) instanceof Entries;
    }

    /** This table, with the keys of {@code base} that it lacks, apart from {@code except}. */
    TomlTable over(TomlTable base, Collection<String> except) {
        Map<String, Object> merged = new LinkedHashMap<>(base.entries);
        merged.keySet().removeAll(except);
        merged.putAll(entries);
        return new TomlTable(name, merged);
    }

    TomlTable with(String key, TomlTable value) {
        Map<String, Object> changed = new LinkedHashMap<>(entries);
        changed.put(key, new Entries(value.entries));
        return new TomlTable(name, changed);
    }

    TomlTable allowOnly(String... valid) {
        return allowOnly(List.of(valid), List.of());
    }

    /** @param ofKinds keys that are valid elsewhere */
    TomlTable allowOnly(List<String> valid, List<String> ofKinds) {
        for (String key : entries.keySet()) {
            if (!valid.contains(key)) {
                throw wrong(
                        key,
                        ofKinds.contains(key)
                                ? "belongs under [defaults] or [kinds.NAME]"
                                : "unknown key" + Suggestions.hint(key, valid));
            }
        }
        return this;
    }

    /** Empty where the key is absent. */
    TomlTable table(String key) {
        if (entries.getOrDefault(key, new Entries(Map.of())) instanceof Entries nested) {
            return new TomlTable(path(key), nested.map);
        }
        throw wrong(key, "must be a table, such as { name = value }");
    }

    Json.Scalar scalar(String key) {
        if (entries.get(key) instanceof Json.Scalar scalar) {
            return scalar;
        }
        throw wrong(key, has(key) ? "must be a single value, not a list or a table" : "is missing; add it");
    }

    String text(String key) {
        Json.Scalar scalar = scalar(key);
        if (scalar.token() != JsonToken.VALUE_STRING) {
            throw wrong(key, "must be a string; put it in quotes");
        }
        return scalar.text();
    }

    /** A string or a number, through a parser whose refusal is then said of this key. */
    <T> Optional<T> parse(String key, Function<String, T> parser) {
        return has(key) ? Optional.of(checked(key, scalar(key).text(), parser)) : Optional.empty();
    }

    <T> T checked(String key, String text, Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (Failure e) {
            throw wrong(key, e.sentence());
        }
    }

    boolean flag(String key, boolean otherwise) {
        if (has(key) && !scalar(key).token().isBoolean()) {
            throw wrong(key, "must be true or false, without quotes");
        }
        return has(key) ? scalar(key).token() == JsonToken.VALUE_TRUE : otherwise;
    }

    /** @param example shown if the value is not a list of such elements */
    List<String> list(String key, JsonToken elements, String example) {
        List<String> texts = new ArrayList<>();
        if (entries.getOrDefault(key, List.of()) instanceof List<?> list) {
            for (Object element : list) {
                if (element instanceof Json.Scalar scalar && scalar.token() == elements) {
                    texts.add(scalar.text());
                }
            }
            if (texts.size() == list.size()) {
                return texts;
            }
        }
        throw wrong(key, "must be a list such as " + example);
    }

    Failure wrong(String key, String why) {
        return Failure.config(path(key) + ": " + why);
    }

    private String path(String key) {
        return name.isEmpty() ? key : name + "." + key;
    }
}
