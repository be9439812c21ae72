package outbox.transport.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import outbox.transport.NotSent;
import outbox.util.Failure;

/**
 * The authorities of a PEM file. A system's has over a hundred, and a server needs one, so they are parsed only on
 * demand.
 */
final class Authorities {
    private static final String BEGIN = "-----BEGIN CERTIFICATE-----";

    /** In DER, as Latin-1. */
    private final List<String> certificates = new ArrayList<>();

    /** {@code source} says where the text is from, for messages. */
    Authorities(String pem, String source) throws NotSent {
        try {
            for (int at = pem.indexOf(BEGIN); at >= 0; at = pem.indexOf(BEGIN, at + 1)) {
                String base64 = pem.substring(at + BEGIN.length(), pem.indexOf("-----END ", at));
                certificates.add(new String(Base64.getMimeDecoder().decode(base64), ISO_8859_1));
            }
            if (certificates.isEmpty()) {
                throw new NotSent(source + " holds no PEM certificate");
            }
            parse(certificates.get(0));
        } catch (CertificateException | IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new NotSent(source + " holds something other than PEM certificates");
        }
    }

    /** Trusts those that spell the name of an issuer in {@code chain} as it does. With none, it trusts them all. */
    X509ExtendedTrustManager trusting(X509Certificate... chain) throws CertificateException {
        List<String> issuers = new ArrayList<>();
        for (X509Certificate certificate : chain) {
            issuers.add(new String(certificate.getIssuerX500Principal().getEncoded(), ISO_8859_1));
        }
        try {
            KeyStore store = KeyStore.getInstance("JKS");
            store.load(null, null);
            for (String certificate : certificates) {
                if (issuers.isEmpty() || issuers.stream().anyMatch(certificate::contains)) {
                    store.setCertificateEntry("ca-" + store.size(), parse(certificate));
                }
            }
            return store.size() == 0 ? trusting() : of(store);
        } catch (GeneralSecurityException | IOException e) {
            throw new CertificateException("its authorities cannot be read: " + Failure.cause(e), e);
        }
    }

    /** For null, the JDK's own. */
    static X509ExtendedTrustManager of(@Nullable KeyStore store) throws CertificateException {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            return (X509ExtendedTrustManager) trust.getTrustManagers()[0];
        } catch (GeneralSecurityException e) {
            throw new CertificateException(Failure.cause(e), e);
        }
    }

    private static Certificate parse(String der) throws CertificateException {
        return CertificateFactory.getInstance("X.509")
                .generateCertificate(new ByteArrayInputStream(der.getBytes(ISO_8859_1)));
    }
}
