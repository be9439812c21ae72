package outbox.transport.wire;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilder;
import java.security.cert.CertStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CollectionCertStoreParameters;
import java.security.cert.PKIXBuilderParameters;
import java.security.cert.PKIXCertPathBuilderResult;
import java.security.cert.TrustAnchor;
import java.security.cert.X509CertSelector;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.ASN1OctetString;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/**
 * Whether a server's certificates lead to an authority, by curl's rules. The JDK alone would ignore an authority's own
 * dates and limits, and take SHA-1 and short keys.
 */
final class ChainCheck {
    private static final String NAME_CONSTRAINTS = "2.5.29.30";
    /** Serving TLS, and any. */
    private static final List<String> PURPOSES = List.of("1.3.6.1.5.5.7.3.1", "2.5.29.37.0");

    private static final int SHORTEST_RSA = 2048;

    private ChainCheck() {}

    /** Null {@code authorities} are the JDK's own. */
    static void check(X509Certificate[] chain, String type, @Nullable Authorities authorities, Instant now)
            throws CertificateException {
        checkDates(chain[0], now);
        try {
            List<X509Certificate> path = authorities == null
                    ? path(chain, List.of(manager(null).getAcceptedIssuers()), now)
                    : path(chain, authorities, now);
            checkLimits(path);
            // It knows what the server's own certificate must allow.
            KeyStore only = KeyStore.getInstance("JKS");
            only.load(null, null);
            only.setCertificateEntry("authority", path.get(path.size() - 1));
            manager(only).checkServerTrusted(path.toArray(new X509Certificate[0]), type);
        } catch (GeneralSecurityException | IOException e) {
            throw new CertificateException(Failure.cause(e).replaceFirst(".*Exception: ", ""));
        }
    }

    private static List<X509Certificate> path(X509Certificate[] chain, Authorities authorities, Instant now)
            throws GeneralSecurityException {
        try {
            return path(chain, authorities.namedIn(chain), now);
        } catch (CertificateException e) {
            // One name can be spelt in several ways.
            List<X509Certificate> all = authorities.namedIn();
            if (all.size() == authorities.namedIn(chain).size()) {
                throw e;
            }
            return path(chain, all, now);
        }
    }

    /** From the server's certificate to an authority's. */
    private static List<X509Certificate> path(X509Certificate[] chain, List<X509Certificate> trusted, Instant now)
            throws CertificateException {
        Set<TrustAnchor> anchors = new HashSet<>();
        List<X509Certificate> involved = new ArrayList<>(List.of(chain));
        for (X509Certificate authority : trusted) {
            if (isCurrent(authority, now)) {
                anchors.add(new TrustAnchor(authority, null));
            } else if (chain[chain.length - 1].getIssuerX500Principal().equals(authority.getSubjectX500Principal())) {
                involved.add(authority);
            }
        }
        try {
            X509CertSelector server = new X509CertSelector();
            server.setCertificate(chain[0]);
            PKIXBuilderParameters parameters = new PKIXBuilderParameters(anchors, server);
            parameters.setRevocationEnabled(false);
            parameters.addCertStore(
                    CertStore.getInstance("Collection", new CollectionCertStoreParameters(List.of(chain))));
            PKIXCertPathBuilderResult found = (PKIXCertPathBuilderResult)
                    CertPathBuilder.getInstance("PKIX").build(parameters);
            List<X509Certificate> path = new ArrayList<>();
            for (Certificate certificate : found.getCertPath().getCertificates()) {
                path.add((X509Certificate) certificate);
            }
            path.add(found.getTrustAnchor().getTrustedCert());
            return path;
        } catch (GeneralSecurityException none) {
            for (X509Certificate certificate : involved) {
                checkDates(certificate, now);
            }
            throw new CertificateException(
                    "its certificate is not from a trusted CA; name a private one in tls.ca, or with --cacert, which `outbox amend` takes too");
        }
    }

    private static void checkLimits(List<X509Certificate> path) throws CertificateException, IOException {
        int between = 0;
        for (int i = 0; i < path.size(); i++) {
            X509Certificate certificate = path.get(i);
            List<String> purposes = certificate.getExtendedKeyUsage();
            int depth = certificate.getBasicConstraints();
            String fault = i < path.size() - 1 && certificate.getSigAlgName().startsWith("SHA1")
                    ? "is signed with SHA-1"
                    : certificate.getPublicKey() instanceof RSAKey key
                                    && key.getModulus().bitLength() < SHORTEST_RSA
                            ? "has a key of under 2,048 bits"
                            : purposes != null && Collections.disjoint(purposes, PURPOSES)
                                    ? "is not for servers"
                                    : certificate.hasUnsupportedCriticalExtension()
                                            ? "has a critical extension that is not known"
                                            : depth >= 0 && between > depth ? "allows no chain this long" : null;
            if (fault != null) {
                throw new CertificateException(
                        "the certificate of " + certificate.getSubjectX500Principal() + " " + fault);
            }
            between += i > 0 && !certificate.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())
                    ? 1
                    : 0;
        }
        checkNames(path);
    }

    /** Those of the certificates on the way have been applied, but not the authority's own. */
    private static void checkNames(List<X509Certificate> path) throws CertificateException, IOException {
        byte[] wrapped = path.get(path.size() - 1).getExtensionValue(NAME_CONSTRAINTS);
        if (wrapped != null) {
            X509CertSelector permitted = new X509CertSelector();
            permitted.setNameConstraints(ASN1OctetString.getInstance(wrapped).getOctets());
            if (!path.subList(0, path.size() - 1).stream().allMatch(permitted::match)) {
                throw new CertificateException("its authority may not vouch for the names in its certificate");
            }
        }
    }

    /** On a device without a clock battery this is the usual fault, so it gets plain words. */
    private static void checkDates(X509Certificate certificate, Instant now) throws CertificateException {
        if (!isCurrent(certificate, now)) {
            Instant from = certificate.getNotBefore().toInstant();
            throw new CertificateException("check this machine's clock, which says "
                    + now.truncatedTo(ChronoUnit.SECONDS) + ": the certificate "
                    + (now.isBefore(from)
                            ? "is not yet valid (until " + from + ")"
                            : "expired at " + certificate.getNotAfter().toInstant()));
        }
    }

    private static boolean isCurrent(X509Certificate certificate, Instant now) {
        return !now.isBefore(certificate.getNotBefore().toInstant())
                && !now.isAfter(certificate.getNotAfter().toInstant());
    }

    private static X509TrustManager manager(@Nullable KeyStore store) throws GeneralSecurityException {
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        return (X509TrustManager) trust.getTrustManagers()[0];
    }
}
