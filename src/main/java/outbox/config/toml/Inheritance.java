package outbox.config.toml;

import java.util.ArrayList;
import java.util.List;
import outbox.request.Header;
import outbox.request.Secrets;

/** What a kind takes from {@code [defaults]}. */
final class Inheritance {
    private Inheritance() {}

    /**
     * Headers add up. Any other key replaces its default whole, as it does a default that it excludes. A kind without
     * an address inherits no credentials, since its name alone must not earn a host those of every kind.
     */
    static TomlTable apply(TomlTable kind, TomlTable defaults) {
        boolean addressless = !KindKeys.hasAddress(kind) && !KindKeys.hasAddress(defaults);
        List<String> excluded = new ArrayList<>();
        if (addressless || KindKeys.LOGINS.stream().anyMatch(login -> login.isIn(kind))) {
            KindKeys.LOGINS.forEach(login -> excluded.add(login.name()));
        }
        if (addressless) {
            excluded.add(KindKeys.SIGN.name());
        }
        if (KindKeys.hasAddress(kind)) {
            excluded.add(KindKeys.URL.name());
            excluded.add(KindKeys.EXEC.name());
        }
        String key = KindKeys.HEADERS.name();
        return kind.over(defaults, excluded).with(key, headers(kind.table(key), defaults.table(key), addressless));
    }

    private static TomlTable headers(TomlTable own, TomlTable usual, boolean addressless) {
        List<String> excluded = new ArrayList<>();
        for (String name : usual.keys()) {
            boolean replaced = own.keys().stream().anyMatch(name::equalsIgnoreCase);
            if (replaced || (addressless && isSecret(usual, name))) {
                excluded.add(name);
            }
        }
        return own.over(usual, excluded);
    }

    private static boolean isSecret(TomlTable headers, String name) {
        return headers.isTable(name) || Secrets.isSecret(Header.implied(name, headers.text(name)));
    }
}
