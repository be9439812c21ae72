package outbox.config.toml;

import static outbox.config.toml.Syntax.quoted;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import outbox.config.SecretSource;
import outbox.request.Secrets;
import outbox.request.Url;

/** Values that are a string, or a table that says where to read one. The place is printed, and never a secret. */
public final class SecretSyntax {
    private static final KeyTable PLACES = new KeyTable();
    private static final Key<String> ENV = PLACES.add(Key.of("env", Syntax.TEXT));
    private static final Key<Path> FILE = PLACES.add(Key.of("file", Syntax.PATH));
    private static final Key<List<String>> COMMAND = PLACES.add(Key.of("command", Syntax.COMMAND));

    public static final Syntax<SecretSource> SECRET = checkedBy(any -> any);

    /** A name that may be printed, such as a client's id. */
    public static final Syntax<SecretSource> IDENTIFIER = identifier(any -> any);

    public static final Syntax<SecretSource> URL =
            checkedBy(Url::parse).shownBy((table, key) -> shown(table, key, Secrets::maskUrl));

    private SecretSyntax() {}

    /** A secret. {@code check} refuses a string that could never work. */
    public static Syntax<SecretSource> checkedBy(Function<String, ?> check) {
        return Syntax.<SecretSource>of((table, key) -> read(table, key, check))
                .shownBy((table, key) -> shown(table, key, any -> Secrets.MASK));
    }

    /** As {@link #checkedBy}, for a name that may be printed. */
    public static Syntax<SecretSource> identifier(Function<String, ?> check) {
        return checkedBy(check).shownBy((table, key) -> shown(table, key, text -> text));
    }

    static SecretSource read(TomlTable table, String key, Function<String, ?> check) {
        if (!table.isTable(key)) {
            table.checked(key, table.text(key), check);
            return new SecretSource.Literal(table.text(key));
        }
        TomlTable place = table.table(key).allowOnly(PLACES.names(), List.of());
        if (place.keys().size() != 1) {
            throw table.wrong(key, "takes exactly one of env, file and command");
        }
        if (ENV.isIn(place)) {
            return new SecretSource.Variable(ENV.get(place));
        }
        if (FILE.isIn(place)) {
            return new SecretSource.InFile(FILE.get(place));
        }
        return new SecretSource.FromCommand(COMMAND.get(place));
    }

    static Object shown(TomlTable table, String key, UnaryOperator<String> mask) {
        if (table.isTable(key)) {
            return new TomlTable.Entries(PLACES.shown(table.table(key)));
        }
        return quoted(mask.apply(table.text(key)));
    }
}
