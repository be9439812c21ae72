package outbox.config.toml;

import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import outbox.body.Json;
import outbox.body.JsonObject;

/** A config with its defaults filled in and its secrets masked. */
public final class Settings {
    private final Map<String, Object> top = new LinkedHashMap<>();
    private final Map<String, Object> defaults;
    private final Map<String, Map<String, Object>> kinds = new LinkedHashMap<>();

    Settings(TomlTable file, StoreKeys keys) {
        // The keys that have defaults come first, wherever the file has them.
        top.putAll(keys.atTop().shown(file.emptied()));
        top.putAll(keys.atTop().shown(file));
        KeyTable ofKinds = keys.ofKinds();
        TomlTable usual = file.table(StoreKeys.DEFAULTS);
        defaults = shown(usual, ofKinds);
        TomlTable given = file.table(StoreKeys.KINDS);
        for (String kind : given.keys()) {
            kinds.put(kind, shown(Inheritance.apply(given.table(kind), usual), ofKinds));
        }
    }

    public List<String> toml() {
        List<String> lines = pairs(top);
        lines.addAll(List.of("", "[defaults]"));
        lines.addAll(pairs(defaults));
        kinds.forEach((kind, settings) -> {
            lines.addAll(List.of("", "[kinds." + key(kind) + "]"));
            lines.addAll(pairs(settings));
        });
        return lines;
    }

    public JsonObject json() {
        JsonObject byKind = new JsonObject();
        kinds.forEach((kind, settings) -> byKind.put(kind, object(settings)));
        return object(top).put("defaults", object(defaults)).put("kinds", byKind);
    }

    /** An empty table is printed, since it can turn a default off. Headers add up, so empty ones say nothing. */
    private static Map<String, Object> shown(TomlTable kind, KeyTable keys) {
        Map<String, Object> shown = keys.shown(kind);
        if (kind.table(KindKeys.HEADERS.name()).keys().isEmpty()) {
            shown.remove(KindKeys.HEADERS.name());
        }
        return shown;
    }

    private static List<String> pairs(Map<String, Object> table) {
        List<String> pairs = new ArrayList<>();
        table.forEach((key, value) -> pairs.add(key(key) + " = " + inline(value)));
        return pairs;
    }

    private static String inline(Object value) {
        if (value instanceof Json.Scalar scalar) {
            return scalar.token() == JsonToken.VALUE_STRING ? Json.quote(scalar.text()) : scalar.text();
        }
        if (value instanceof TomlTable.Entries table) {
            return table.map().isEmpty() ? "{}" : "{ " + String.join(", ", pairs(table.map())) + " }";
        }
        return ((List<?>) value).stream().map(Settings::inline).collect(Collectors.joining(", ", "[", "]"));
    }

    private static JsonObject object(Map<String, Object> table) {
        JsonObject json = new JsonObject();
        table.forEach((key, value) -> json.put(key, plain(value)));
        return json;
    }

    private static Object plain(Object value) {
        if (value instanceof Json.Scalar scalar) {
            return scalar.token() == JsonToken.VALUE_STRING ? scalar.text() : new JsonObject.Literal(scalar.text());
        }
        return value instanceof TomlTable.Entries table
                ? object(table.map())
                : ((List<?>) value).stream().map(Settings::plain).toList();
    }

    private static String key(String name) {
        return name.matches("[\\w-]+") ? name : Json.quote(name);
    }
}
