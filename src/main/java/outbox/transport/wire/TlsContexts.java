package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.request.Options;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.util.Clock;
import outbox.util.Failure;

/** From PEM files to a TLS context. */
public final class TlsContexts {

    /** Where curl finds the system's authorities on Debian and Alpine, Red Hat, SUSE, and the BSDs and macOS. */
    private static final List<String> BUNDLES = List.of(
            "/etc/ssl/certs/ca-certificates.crt",
            "/etc/pki/tls/certs/ca-bundle.crt",
            "/etc/ssl/ca-bundle.pem",
            "/etc/ssl/cert.pem");

    /** {@code source} says where it is from, for messages. */
    record Pem(String text, String source) {
        static Pem read(Path file, String key) throws NotSent {
            return new Pem(Credentials.readFile(file, key), key + ": " + file);
        }
    }

    private final Map<String, String> environment;
    private final Clock clock;

    TlsContexts(Map<String, String> environment, Clock clock) {
        this.environment = environment;
        this.clock = clock;
    }

    /** Refuses the certificates of an operation that could never be used, and would hold up its lane. */
    public static void check(Options options) {
        String ca = options.get(Options.Name.CA);
        String cert = options.get(Options.Name.CERT);
        try {
            if (ca != null && !ca.startsWith("/")) {
                new Authorities(ca, "--cacert").namedIn();
            }
            if (cert != null && !identity(cert).keyMatches()) {
                throw Failure.data("the key does not belong to the certificate of --cert");
            }
        } catch (NotSent
                | GeneralSecurityException
                | IOException
                | IllegalArgumentException
                | IllegalStateException e) {
            throw Failure.data("cannot use the certificates: " + Failure.cause(e));
        }
    }

    /** An operation's own certificates outrank its kind's. */
    SSLContext of(Endpoint.Tls tls, Options options) throws NotSent {
        String ca = options.get(Options.Name.CA);
        String cert = options.get(Options.Name.CERT);
        boolean checks = !options.has(Options.Name.INSECURE);
        try {
            Authorities authorities = !checks
                    ? null
                    : ca != null
                            ? ca.startsWith("/")
                                    ? authorities(Path.of(ca), "--cacert")
                                    : new Authorities(ca, "--cacert")
                            : tls.ca() == null ? systemAuthorities() : authorities(tls.ca(), "tls.ca");
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    cert != null
                            ? new KeyManager[] {identity(cert)}
                            : tls.cert() == null
                                    ? new KeyManager[0]
                                    : new KeyManager[] {
                                        new ClientIdentity(
                                                Pem.read(tls.cert(), "tls.cert"),
                                                Pem.read(requireNonNullElse(tls.key(), tls.cert()), "tls.key"))
                                    },
                    new TrustManager[] {new ServerTrust(authorities, clock, checks)},
                    null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | IllegalStateException e) {
            throw new NotSent("cannot use the files named in tls: " + Failure.cause(e));
        }
    }

    /** Null, which stands for the JDK's own, where the system has none. */
    private @Nullable Authorities systemAuthorities() throws NotSent {
        for (String variable : List.of("CURL_CA_BUNDLE", "SSL_CERT_FILE")) {
            String file = environment.getOrDefault(variable, "");
            if (!file.isEmpty()) {
                return authorities(Path.of(file), variable);
            }
        }
        for (String bundle : BUNDLES) {
            if (Files.isReadable(Path.of(bundle))) {
                return authorities(Path.of(bundle), "the system's authorities");
            }
        }
        return null;
    }

    private static ClientIdentity identity(String pem) throws GeneralSecurityException, IOException, NotSent {
        return new ClientIdentity(new Pem(pem, "--cert"), new Pem(pem, "--cert"));
    }

    private static Authorities authorities(Path file, String name) throws NotSent {
        Pem pem = Pem.read(file, name);
        return new Authorities(pem.text, pem.source);
    }
}
