package outbox.config.toml;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonToken;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import outbox.body.Json;
import outbox.util.Failure;
import outbox.util.Suggestions;

/** A TOML table that knows its own name, so that it can say which key is wrong. */
public final class TomlTable {
    /** A nested table as parsed. The other values are lists and {@link Json.Scalar}s. */
    record Entries(Map<String, Object> map) {}

    /** What all the tables of one file share. */
    private static final class Source {
        final Path directory;
        boolean hasReadCommand;

        Source(Path directory) {
            this.directory = directory;
        }
    }

    private final Source source;
    private final String name;
    private final Map<String, Object> entries;

    private TomlTable(Source source, String name, Map<String, Object> entries) {
        this.source = source;
        this.name = name;
        this.entries = entries;
    }

    /** A whole file, whose relative paths start at {@code directory}. */
    static TomlTable top(Map<String, Object> entries, Path directory) {
        return new TomlTable(new Source(directory), "", entries);
    }

    /** Whether a command has been read from any table of the file. Such a file must be one that can be trusted. */
    boolean hasReadCommand() {
        return source.hasReadCommand;
    }

    /** The store's, where relative paths start. */
    public Path directory() {
        return source.directory;
    }

    public Set<String> keys() {
        return entries.keySet();
    }

    public boolean has(String key) {
        return entries.containsKey(key);
    }

    Map<String, Object> entries() {
        return entries;
    }

    /** As it was parsed. The key must be there. */
    Object value(String key) {
        return requireNonNull(entries.get(key));
    }

    TomlTable emptied() {
        return new TomlTable(source, name, Map.of());
    }

    public boolean isTable(String key) {
        return entries.get(key) instanceof Entries;
    }

    boolean isList(String key) {
        return entries.get(key) instanceof List;
    }

    /** A list as a table, whose keys are the list's own with a place: {@code url[1]} is the first of {@code url}. */
    TomlTable elements(String key) {
        Map<String, Object> numbered = new LinkedHashMap<>();
        for (Object element : (List<?>) value(key)) {
            numbered.put(key + "[" + (numbered.size() + 1) + "]", element);
        }
        return new TomlTable(source, name, numbered);
    }

    /** This table, with the keys of {@code base} that it lacks, apart from {@code except}. */
    TomlTable over(TomlTable base, Collection<String> except) {
        Map<String, Object> merged = new LinkedHashMap<>(base.entries);
        merged.keySet().removeAll(except);
        merged.putAll(entries);
        return new TomlTable(source, name, merged);
    }

    TomlTable with(String key, TomlTable value) {
        Map<String, Object> changed = new LinkedHashMap<>(entries);
        changed.put(key, new Entries(value.entries));
        return new TomlTable(source, name, changed);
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
    public TomlTable table(String key) {
        if (entries.getOrDefault(key, new Entries(Map.of())) instanceof Entries nested) {
            return new TomlTable(source, path(key), nested.map);
        }
        throw wrong(key, "must be a table, such as { name = value }");
    }

    Json.Scalar scalar(String key) {
        if (entries.get(key) instanceof Json.Scalar scalar) {
            return scalar;
        }
        throw wrong(key, has(key) ? "must be a single value, not a list or a table" : "is missing; add it");
    }

    public String text(String key) {
        Json.Scalar scalar = scalar(key);
        if (scalar.token() != JsonToken.VALUE_STRING) {
            throw wrong(key, "must be a string; put it in quotes");
        }
        return scalar.text();
    }

    /** Runs {@code check} on a key's value. If it refuses the value, the message is prefixed with the key. */
    public <V, T> T checked(String key, V value, Function<V, T> check) {
        try {
            return check.apply(value);
        } catch (Failure e) {
            throw wrong(key, e.sentence());
        }
    }

    boolean flag(String key) {
        if (!scalar(key).token().isBoolean()) {
            throw wrong(key, "must be true or false, without quotes");
        }
        return scalar(key).token() == JsonToken.VALUE_TRUE;
    }

    List<String> command(String key) {
        String example = "[\"program\", \"argument\"], which runs without a shell";
        List<String> arguments = list(key, JsonToken.VALUE_STRING, example);
        if (arguments.isEmpty() || arguments.get(0).isEmpty()) {
            throw wrong(key, "must be a list such as " + example);
        }
        source.hasReadCommand = true;
        return arguments;
    }

    Path file(String key) {
        try {
            return source.directory.resolve(text(key));
        } catch (InvalidPathException e) {
            throw wrong(key, "is not a path; remove the characters that a file name cannot hold");
        }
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

    public Failure wrong(String key, String why) {
        return Failure.config(path(key) + ": " + why);
    }

    private String path(String key) {
        return name.isEmpty() ? key : name + "." + key;
    }
}
