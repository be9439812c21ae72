package outbox.config.toml;

import static outbox.config.toml.Syntax.PATH;

import java.nio.file.Path;
import outbox.config.Endpoint;

/** The keys inside {@code tls}. */
final class TlsKeys {
    private static final KeyTable TABLE = new KeyTable();
    private static final Key<Path> CA = TABLE.add(Key.of("ca", PATH));
    private static final Key<Path> CERT = TABLE.add(Key.of("cert", PATH));
    private static final Key<Path> KEY = TABLE.add(Key.of("key", PATH));

    static final Syntax<Endpoint.Tls> SYNTAX = TABLE.readBy(TlsKeys::read);

    private TlsKeys() {}

    private static Endpoint.Tls read(TomlTable tls) {
        if (KEY.isIn(tls) && !CERT.isIn(tls)) {
            throw tls.wrong(CERT.name(), "is missing; a key needs its certificate");
        }
        return new Endpoint.Tls(CA.orNull(tls), CERT.orNull(tls), KEY.orNull(tls));
    }
}
