package outbox.transport.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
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

    private final Map<String, String> environment;
    private final Clock clock;

    TlsContexts(Map<String, String> environment, Clock clock) {
        this.environment = environment;
        this.clock = clock;
    }

    SSLContext of(Endpoint.Tls tls) throws NotSent {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(tls.ca() == null ? systemAuthorities() : authorities(tls.ca(), "tls.ca"));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(
                    tls.cert() == null ? null : Identity.read(tls.cert(), requireNonNullElse(tls.key(), tls.cert())),
                    new TrustManager[] {new DatedTrust((X509ExtendedTrustManager) trust.getTrustManagers()[0], clock)},
                    null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException | IllegalStateException e) {
            throw new NotSent("cannot use the files named in tls: " + Failure.cause(e));
        }
    }

    /** Null, which stands for the JDK's own, where the system has none. */
    private @Nullable KeyStore systemAuthorities() throws GeneralSecurityException, IOException, NotSent {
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

    private static KeyStore authorities(Path file, String name) throws GeneralSecurityException, IOException, NotSent {
        byte[] pem = Credentials.readFile(file, name).getBytes(UTF_8);
        // A file may hold its key too, which the JDK would stumble over.
        pem = new String(pem, ISO_8859_1)
                .replaceAll("-----BEGIN [A-Z ]*(KEY|PARAMETERS)-----[^-]*-----END [A-Z ]*-----", "")
                .getBytes(ISO_8859_1);
        KeyStore store = emptyStore();
        try {
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(new ByteArrayInputStream(pem))) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
        } catch (CertificateException e) {
            throw new NotSent(name + ": " + file + " holds something other than PEM certificates");
        }
        if (store.size() == 0) {
            throw new NotSent(name + ": " + file + " holds no PEM certificate");
        }
        return store;
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    /** A class of its own, so that only a kind with a client certificate loads Bouncy Castle. */
    private static final class Identity {
        static KeyManager[] read(Path certFile, Path keyFile) throws GeneralSecurityException, IOException, NotSent {
            List<Certificate> chain = new ArrayList<>();
            for (Object block : blocks(certFile, "tls.cert")) {
                if (block instanceof X509CertificateHolder holder) {
                    chain.add(new JcaX509CertificateConverter().getCertificate(holder));
                }
            }
            if (chain.isEmpty()) {
                throw new NotSent("tls.cert: " + certFile + " holds no PEM certificate");
            }
            KeyStore store = emptyStore();
            store.setKeyEntry("client", key(keyFile), NO_PASSWORD, chain.toArray(new Certificate[0]));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, NO_PASSWORD);
            return keys.getKeyManagers();
        }

        private static PrivateKey key(Path file) throws IOException, NotSent {
            for (Object block : blocks(file, "tls.key")) {
                if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block)
                        instanceof PrivateKeyInfo info) {
                    return new JcaPEMKeyConverter().getPrivateKey(info);
                }
            }
            throw new NotSent("tls.key: " + file
                    + " holds no PEM private key, or one with a passphrase; `openssl pkey` removes that");
        }

        private static List<Object> blocks(Path file, String key) throws IOException, NotSent {
            List<Object> blocks = new ArrayList<>();
            try (PEMParser parser = new PEMParser(new StringReader(Credentials.readFile(file, key)))) {
                for (Object block; (block = parser.readObject()) != null; ) {
                    blocks.add(block);
                }
            }
            return blocks;
        }
    }
}
