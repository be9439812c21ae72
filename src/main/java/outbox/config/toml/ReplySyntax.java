package outbox.config.toml;

import static outbox.config.toml.Syntax.quoted;

import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.body.Json;
import outbox.config.ReplyRules;
import outbox.model.Outcome;
import outbox.request.Secrets;
import outbox.util.Labels;
import outbox.util.Numbers;

/** The values of the keys that say how replies are read. */
final class ReplySyntax {
    static final Syntax<List<ReplyRules.Field>> FIELDS =
            Syntax.of(ReplySyntax::fields).eachShownBy(ReplySyntax::shownField);

    /** A reply's field with one of these names may be compared with a secret. */
    private static final List<String> SECRET_FIELDS =
            List.of("bearer", "sign", "user", "password", "client_secret", "secret_access_key", "session_token");

    private ReplySyntax() {}

    static Map<Integer, Outcome.Type> statuses(TomlTable table, boolean exitCodes) {
        table.allowOnly("done", "retry", "rejected", "unavailable");
        Map<Integer, Outcome.Type> statuses = new HashMap<>();
        for (String type : table.keys()) {
            for (String text : table.list(type, JsonToken.VALUE_NUMBER_INT, "[404, 409]")) {
                int status = Numbers.isDigits(text) && text.length() <= 3 ? Integer.parseInt(text) : -1;
                if (exitCodes ? status < 0 || status > 255 : status < 200 || status > 599) {
                    throw table.wrong(
                            type,
                            text + " is not "
                                    + (exitCodes
                                            ? "an exit code; use 0 to 255"
                                            : "a final HTTP status; use 200 to 599"));
                }
                if (statuses.put(status, Labels.parse(Outcome.Type.values(), type)) != null) {
                    throw table.wrong(type, status + " is listed twice; keep one");
                }
            }
        }
        return statuses;
    }

    private static List<ReplyRules.Field> fields(TomlTable kind, String name) {
        TomlTable table = kind.table(name);
        List<ReplyRules.Field> fields = new ArrayList<>();
        for (String key : table.keys()) {
            if (table.isTable(key) && !saysAbsent(table.table(key))) {
                throw table.wrong(key, "takes a value, or { absent = true }");
            }
            String pointer = key.isEmpty() ? "" : Json.pointer(key);
            fields.add(new ReplyRules.Field(pointer, table.isTable(key) ? null : table.scalar(key)));
        }
        return fields;
    }

    private static boolean saysAbsent(TomlTable value) {
        return value.allowOnly("absent").has("absent") && value.flag("absent");
    }

    private static Object shownField(TomlTable fields, String name) {
        if (fields.isTable(name) || fields.scalar(name).token() != JsonToken.VALUE_STRING) {
            return fields.value(name);
        }
        if (SECRET_FIELDS.contains(name)) {
            return quoted(Secrets.MASK);
        }
        return name.endsWith("url") ? quoted(Secrets.maskUrl(fields.text(name))) : fields.value(name);
    }
}
