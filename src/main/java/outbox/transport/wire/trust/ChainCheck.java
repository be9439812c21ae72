package outbox.transport.wire.trust;

import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Set;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/**
 * Whether a server's certificates lead to an authority, by curl's rules. The JDK alone would ignore an authority's own
 * dates and limits, and take SHA-1 and short keys.
 */
final class ChainCheck {
    private static final String UNTRUSTED = "its certificate is not from a trusted CA; name a private one in tls.ca,"
            + " or with --cacert, which `outbox amend` takes too";

    /** These make it a proxy's or a router's certificate (RFC 3820, RFC 3779), for which OpenSSL has other rules. */
    private static final List<String> FOREIGN_EXTENSIONS =
            List.of("1.3.6.1.5.5.7.1.14", "1.3.6.1.5.5.7.1.7", "1.3.6.1.5.5.7.1.8");

    private ChainCheck() {}

    /** Null {@code authorities} are the JDK's own. */
    static void check(X509Certificate[] chain, String keyExchange, @Nullable Authorities authorities, Instant now)
            throws CertificateException {
        checkDates(new Certificate(chain[0]), now);
        List<Certificate> path = path(chain, authorities, now);
        if (path.isEmpty()) {
            throw new CertificateException(UNTRUSTED);
        }
        for (int i = 1; i < path.size(); i++) {
            checkSignature(path.get(i - 1), path.get(i));
        }
        for (Certificate certificate : path) {
            checkDates(certificate, now);
            checkLimits(certificate);
        }
        if (!new Usage(chain[0]).mayServe(keyExchange)) {
            throw path.get(0).refusal("is not for servers");
        }
        for (int i = 1; i < path.size(); i++) {
            checkAuthority(path.get(i), path.subList(0, i), i == path.size() - 1);
        }
    }

    private static List<Certificate> path(X509Certificate[] chain, @Nullable Authorities authorities, Instant now)
            throws CertificateException {
        if (authorities == null) {
            return PathFinder.find(chain, authoritiesOfTheJdk(), now);
        }
        List<X509Certificate> named = authorities.namedIn(chain);
        List<Certificate> path = PathFinder.find(chain, named, now);
        if (!path.isEmpty() || named.size() == authorities.size()) {
            return path;
        }
        // One name can be spelt in several ways.
        return PathFinder.find(chain, authorities.all(), now);
    }

    private static void checkSignature(Certificate certificate, Certificate issuer) throws CertificateException {
        if (Algorithms.isWeaklySigned(certificate.x509)) {
            throw certificate.refusal("is signed with SHA-1, or another weak digest");
        }
        try {
            certificate.x509.verify(issuer.x509.getPublicKey());
        } catch (GeneralSecurityException e) {
            throw new CertificateException(UNTRUSTED);
        }
    }

    /** On a device without a clock battery this is the usual fault, so it gets plain words. */
    private static void checkDates(Certificate certificate, Instant now) throws CertificateException {
        if (certificate.isCurrent(now)) {
            return;
        }
        Instant from = certificate.x509.getNotBefore().toInstant();
        Instant until = certificate.x509.getNotAfter().toInstant();
        String fault = now.isBefore(from) ? "is not yet valid (until " + from + ")" : "expired at " + until;
        throw new CertificateException("check this machine's clock, which says " + now.truncatedTo(ChronoUnit.SECONDS)
                + ": the certificate " + fault);
    }

    /** What holds for every certificate of the path, the trusted one included. */
    private static void checkLimits(Certificate certificate) throws CertificateException {
        X509Certificate x509 = certificate.x509;
        Extension.checkForms(x509);
        if (Algorithms.isShort(x509.getPublicKey())) {
            throw certificate.refusal("has too short a key: RSA needs 2,048 bits, and a curve 224");
        }
        if (hasUnknownCriticalExtension(x509)) {
            throw certificate.refusal("has a critical extension that is not known");
        }
        if (!new Usage(x509).isForServers() || hasForeignExtension(x509)) {
            throw certificate.refusal("is not for servers");
        }
    }

    /** {@code below} is what it vouches for, from the server's certificate on. */
    private static void checkAuthority(Certificate authority, List<Certificate> below, boolean isRoot)
            throws CertificateException {
        Usage usage = new Usage(authority.x509);
        boolean mayIssue = isRoot ? usage.mayIssueAsRoot() : usage.mayIssue();
        if (!mayIssue) {
            throw authority.refusal("is not a CA's, so it may not sign others");
        }
        // An authority's certificate for its own new key is subject to neither limit.
        List<Certificate> intermediates = below.stream()
                .skip(1)
                .filter(certificate -> !certificate.isSelfIssued())
                .toList();
        int mostIntermediates = authority.x509.getBasicConstraints();
        if (mostIntermediates >= 0 && intermediates.size() > mostIntermediates) {
            throw authority.refusal("allows no chain this long");
        }
        checkNames(authority, below.get(0), intermediates);
    }

    private static void checkNames(Certificate authority, Certificate server, List<Certificate> intermediates)
            throws CertificateException {
        Der extension = Extension.NAME_CONSTRAINTS.in(authority.x509);
        if (extension == null) {
            return;
        }
        NameConstraints constraints = NameConstraints.of(extension);
        if (!constraints.allowServer(server)) {
            throw authority.refusal("may not vouch for the names in the server's certificate");
        }
        for (Certificate intermediate : intermediates) {
            if (!constraints.allowAuthority(intermediate)) {
                throw authority.refusal("may not vouch for " + intermediate.x509.getSubjectX500Principal());
            }
        }
    }

    private static boolean hasUnknownCriticalExtension(X509Certificate certificate) {
        Set<String> critical = certificate.getCriticalExtensionOIDs();
        return critical != null && !critical.stream().allMatch(Extension::mayBeCritical);
    }

    private static boolean hasForeignExtension(X509Certificate certificate) {
        return FOREIGN_EXTENSIONS.stream().anyMatch(oid -> certificate.getExtensionValue(oid) != null);
    }

    private static List<X509Certificate> authoritiesOfTheJdk() throws CertificateException {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init((KeyStore) null);
            return List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers());
        } catch (GeneralSecurityException e) {
            throw new CertificateException("cannot read Java's authorities: " + Failure.cause(e));
        }
    }
}
