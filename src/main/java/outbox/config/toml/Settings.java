package outbox.config.toml;

import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import outbox.body.Json;
import outbox.body.JsonObject;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.config.StoreConfig;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.util.Durations;
import outbox.util.Labels;
import outbox.util.Sizes;

/** A config with its defaults filled in and its secrets masked. */
public final class Settings {
    private static final List<String> SECRET_KEYS =
            List.of("bearer", "sign", "user", "password", "client_secret", "secret_access_key", "session_token");

    private final Map<String, Object> top = new LinkedHashMap<>();
    private final Map<String, Object> defaults;
    private final Map<String, Map<String, Object>> kinds = new LinkedHashMap<>();

    Settings(TomlTable file, StoreConfig config) {
        top.put("max_size", text(Sizes.format(config.maxSize())));
        file.entries()
                .forEach((key, value) -> top.compute(key, (any, old) -> value instanceof Json.Scalar ? value : null));
        TomlTable given = file.table("defaults");
        defaults = complete(given, config.defaults());
        for (String kind : file.table("kinds").keys()) {
            kinds.put(kind, complete(KindReader.inherit(file.table("kinds").table(kind), given), config.of(kind)));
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

    private static Map<String, Object> complete(TomlTable given, KindConfig kind) {
        Map<String, Object> all = masked("", given.entries());
        all.values()
                .removeIf(value ->
                        value instanceof TomlTable.Entries table && table.map().isEmpty());
        RetryPolicy policy = kind.retryPolicy();
        all.putIfAbsent("timeout", text(Durations.exact(policy.timeout())));
        all.putIfAbsent("lease", text(Durations.exact(policy.lease())));
        all.putIfAbsent("backoff", text(Durations.exact(policy.backoff())));
        all.putIfAbsent("max_backoff", text(Durations.exact(policy.maxBackoff())));
        all.putIfAbsent("count_offline", literal(policy.countOffline()));
        all.putIfAbsent("order", text(kind.strict() ? "strict" : "fifo"));
        all.putIfAbsent("priority", literal(kind.priority()));
        all.putIfAbsent("gzip", literal(kind.gzip()));
        all.putIfAbsent("key_header", text(kind.endpoint().keyHeader()));
        all.putIfAbsent("key_quoted", literal(kind.endpoint().keyQuoted()));
        all.putIfAbsent("portal_check", literal(kind.endpoint().replies().portalCheck()));
        KindConfig.Batching batching = kind.batching();
        if (batching != null) {
            Map<String, Object> batch = new LinkedHashMap<>(given.table("batch").entries());
            batch.putIfAbsent("format", text(Labels.of(batching.format().shape())));
            batch.putIfAbsent("size", literal(batching.size()));
            batch.putIfAbsent("max_bytes", text(Sizes.format(batching.maxBytes())));
            batch.putIfAbsent("threshold", literal(batching.threshold()));
            batch.putIfAbsent("interval", text(Durations.exact(batching.interval())));
            batch.putIfAbsent("split", literal(batching.split()));
            all.put("batch", new TomlTable.Entries(batch));
        }
        return all;
    }

    /** Where a secret is read from is shown. A command's arguments are not, since any of them may be one. */
    private static Map<String, Object> masked(String table, Map<String, Object> entries) {
        Map<String, Object> shown = new LinkedHashMap<>(entries);
        shown.replaceAll((key, value) -> {
            if (value instanceof TomlTable.Entries nested) {
                return new TomlTable.Entries(masked(key, nested.map()));
            }
            if (value instanceof List<?> words && (key.equals("exec") || key.equals("command"))) {
                return words.size() == 1 ? words : List.of(words.get(0), text(Secrets.MASK));
            }
            if (value instanceof Json.Scalar scalar && scalar.token() == JsonToken.VALUE_STRING) {
                return text(
                        table.equals("headers")
                                ? Secrets.mask(Header.implied(key, scalar.text()))
                                : (table.equals("params")
                                                ? !key.equals("audience")
                                                : SECRET_KEYS.contains(key) && !table.equals("stamp"))
                                        ? Secrets.MASK
                                        : key.endsWith("url") ? Secrets.maskUrl(scalar.text()) : scalar.text());
            }
            return value;
        });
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
        return value instanceof TomlTable.Entries table
                ? "{ " + String.join(", ", pairs(table.map())) + " }"
                : ((List<?>) value).stream().map(Settings::inline).collect(Collectors.joining(", ", "[", "]"));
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

    private static Json.Scalar text(String text) {
        return new Json.Scalar(JsonToken.VALUE_STRING, text);
    }

    private static Json.Scalar literal(Object value) {
        return new Json.Scalar(JsonToken.VALUE_EMBEDDED_OBJECT, value.toString());
    }
}
