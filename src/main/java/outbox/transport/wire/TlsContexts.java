package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.request.Options;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.util.Clock;
import outbox.util.Failure;

/** From PEM files to a TLS context. */
final class TlsContexts {
    private static final char[] NO_PASSWORD = {};

    /** Where curl finds the system's authorities on Debian and Alpine, Red Hat, SUSE, and the BSDs and macOS. */
    private static final List<String> BUNDLES = List.of(
            "/etc/ssl/certs/ca-certificates.crt",
            "/etc/pki/tls/certs/ca-bundle.crt",
            "/etc/ssl/ca-bundle.pem",
            "/etc/ssl/cert.pem");

    /** {@code source} says where it is from, for messages. */
    private record Pem(String text, String source) {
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
                            ? Identity.read(new Pem(cert, "--cert"), new Pem(cert, "--cert"))
                            : tls.cert() == null
                                    ? new KeyManager[0]
                                    : Identity.read(
                                            Pem.read(tls.cert(), "tls.cert"),
                                            Pem.read(requireNonNullElse(tls.key(), tls.cert()), "tls.key")),
                    new TrustManager[] {new DatedTrust(authorities, clock, checks)},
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

    private static Authorities authorities(Path file, String name) throws NotSent {
        Pem pem = Pem.read(file, name);
        return new Authorities(pem.text, pem.source);
    }

    /** A class of its own, so that only a kind with a client certificate loads Bouncy Castle. */
    private static final class Identity {
        static KeyManager[] read(Pem certFile, Pem keyFile) throws GeneralSecurityException, IOException, NotSent {
            List<Certificate> chain = new ArrayList<>();
            for (Object block : blocks(certFile)) {
                if (block instanceof X509CertificateHolder holder) {
                    chain.add(new JcaX509CertificateConverter().getCertificate(holder));
                }
            }
            if (chain.isEmpty()) {
                throw new NotSent(certFile.source + " holds no PEM certificate");
            }
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setKeyEntry("client", key(keyFile), NO_PASSWORD, chain.toArray(new Certificate[0]));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, NO_PASSWORD);
            return keys.getKeyManagers();
        }

        private static PrivateKey key(Pem file) throws IOException, NotSent {
            for (Object block : blocks(file)) {
                if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                        instanceof PrivateKeyInfo info) {
                    return new JcaPEMKeyConverter().getPrivateKey(info);
                }
            }
            throw new NotSent(
                    file.source + " holds no PEM private key, or one with a passphrase; `openssl pkey` removes that");
        }

        private static List<Object> blocks(Pem file) throws IOException {
            List<Object> blocks = new ArrayList<>();
            try (PEMParser parser = new PEMParser(new StringReader(file.text))) {
                for (Object block; (block = parser.readObject()) != null; ) {
                    blocks.add(block);
                }
            }
            return blocks;
        }
    }
}
