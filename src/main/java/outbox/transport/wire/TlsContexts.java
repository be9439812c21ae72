package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.request.Options;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.wire.trust.Authorities;
import outbox.transport.wire.trust.ServerTrust;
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

    /** {@code key} is the setting that names it, for messages. */
    private record AuthorityFile(Path path, String key) {}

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
            if (ca != null && !isPath(ca)) {
                new Authorities(ca, "--cacert").all();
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
        boolean checks = !options.has(Options.Name.INSECURE);
        try {
            Authorities authorities = checks ? authorities(tls, options) : null;
            TrustManager[] trust = {new ServerTrust(authorities, clock, checks)};
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identities(tls, options), trust, null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | IllegalStateException e) {
            throw new NotSent("cannot use the files named in tls: " + Failure.cause(e));
        }
    }

    /** Changes when any file that {@link #of} reads does, so that a resident runner knows to read them again. */
    String version(Endpoint.Tls tls, Options options) {
        AuthorityFile authorities = authorityFile(tls, options);
        Path ca = authorities == null ? null : authorities.path;
        return version(ca) + version(tls.cert()) + version(tls.key());
    }

    /** Null stands for the JDK's own. */
    private @Nullable Authorities authorities(Endpoint.Tls tls, Options options) throws NotSent {
        String own = options.get(Options.Name.CA);
        if (own != null && !isPath(own)) {
            return new Authorities(own, "--cacert");
        }
        AuthorityFile file = authorityFile(tls, options);
        if (file == null) {
            return null;
        }
        Pem pem = Pem.read(file.path, file.key);
        return new Authorities(pem.text, pem.source);
    }

    /** Null if the operation holds its authorities itself, or the system has none. */
    private @Nullable AuthorityFile authorityFile(Endpoint.Tls tls, Options options) {
        String own = options.get(Options.Name.CA);
        if (own != null) {
            return isPath(own) ? new AuthorityFile(Path.of(own), "--cacert") : null;
        }
        if (tls.ca() != null) {
            return new AuthorityFile(tls.ca(), "tls.ca");
        }
        for (String variable : List.of("CURL_CA_BUNDLE", "SSL_CERT_FILE")) {
            String file = environment.getOrDefault(variable, "");
            if (!file.isEmpty()) {
                return new AuthorityFile(Path.of(file), variable);
            }
        }
        for (String bundle : BUNDLES) {
            if (Files.isReadable(Path.of(bundle))) {
                return new AuthorityFile(Path.of(bundle), "the system's authorities");
            }
        }
        return null;
    }

    /** A large --cacert is stored by its path, and a small one as its text. */
    private static boolean isPath(String cacert) {
        return cacert.startsWith("/");
    }

    private static KeyManager[] identities(Endpoint.Tls tls, Options options)
            throws GeneralSecurityException, IOException, NotSent {
        String own = options.get(Options.Name.CERT);
        if (own != null) {
            return new KeyManager[] {identity(own)};
        }
        if (tls.cert() == null) {
            return new KeyManager[0];
        }
        Pem certificate = Pem.read(tls.cert(), "tls.cert");
        Pem key = Pem.read(requireNonNullElse(tls.key(), tls.cert()), "tls.key");
        return new KeyManager[] {new ClientIdentity(certificate, key)};
    }

    private static ClientIdentity identity(String pem) throws GeneralSecurityException, IOException, NotSent {
        return new ClientIdentity(new Pem(pem, "--cert"), new Pem(pem, "--cert"));
    }

    /** The inode tells of a file that was put in place with the old one's time and size. */
    private static String version(@Nullable Path file) {
        if (file == null) {
            return "none;";
        }
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return attributes.fileKey() + " " + attributes.lastModifiedTime().to(TimeUnit.NANOSECONDS) + " "
                    + attributes.size() + ";";
        } catch (IOException e) {
            // Reading it will fail too, and say why.
            return "unreadable;";
        }
    }
}
