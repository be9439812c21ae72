package outbox.config.toml;

import java.util.LinkedHashMap;
import java.util.Map;
import outbox.config.SecretSource;
import outbox.request.Header;
import outbox.request.Secrets;

/** The values of the keys that name headers. */
final class HeaderSyntax {
    static final Syntax<String> NAME = Syntax.of(HeaderSyntax::name).writtenBy(Syntax::quoted);
    static final Syntax<Map<String, SecretSource>> HEADERS =
            Syntax.of(HeaderSyntax::headers).eachShownBy(HeaderSyntax::shown);

    private HeaderSyntax() {}

    private static String name(TomlTable table, String key) {
        checkName(table, key, table.text(key));
        return table.text(key);
    }

    private static Map<String, SecretSource> headers(TomlTable kind, String key) {
        TomlTable table = kind.table(key);
        Map<String, SecretSource> headers = new LinkedHashMap<>();
        for (String name : table.keys()) {
            checkName(table, name, name);
            headers.put(name, SecretSyntax.read(table, name, value -> Header.of(name, value)));
        }
        return headers;
    }

    private static void checkName(TomlTable table, String key, String name) {
        if (table.checked(key, name, text -> Header.of(text, "")).frames()) {
            throw table.wrong(key, "outbox sets " + name + " itself; remove it");
        }
    }

    private static Object shown(TomlTable headers, String name) {
        return SecretSyntax.shown(headers, name, value -> Secrets.mask(Header.implied(name, value)));
    }
}
