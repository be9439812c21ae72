package outbox.transport.wire.trust;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the way from a server's certificate to a trusted one as OpenSSL does: it takes the first likely issuer, and
 * never turns back. The JDK tries every way, and so accepts chains that curl refuses. A path that is found has yet to
 * pass {@link ChainCheck}.
 */
final class PathFinder {
    private PathFinder() {}

    /** The server's certificate comes first, in {@code sent} and in the path. Empty if there is no path. */
    static List<Certificate> find(X509Certificate[] sent, List<X509Certificate> trusted, Instant now)
            throws CertificateParsingException {
        List<X509Certificate> unused = new ArrayList<>(List.of(sent));
        Certificate last = new Certificate(unused.remove(0));
        List<Certificate> path = new ArrayList<>(List.of(last));
        while (!last.pointsTo(last)) {
            Certificate authority = issuerOf(last, trusted, now);
            if (authority != null) {
                path.add(authority);
                return path;
            }
            Certificate intermediate = issuerOf(last, unused, now);
            if (intermediate == null) {
                break;
            }
            unused.remove(intermediate.x509);
            path.add(intermediate);
            last = intermediate;
        }
        // No authority vouches for it, but the server's own certificate may be trusted as it is.
        return trusted.contains(sent[0]) ? path : List.of();
    }

    /** An issuer that is out of date is taken only for want of another, so that the refusal can name its date. */
    private static @Nullable Certificate issuerOf(
            Certificate certificate, List<X509Certificate> candidates, Instant now) throws CertificateParsingException {
        Certificate outOfDate = null;
        for (X509Certificate x509 : candidates) {
            // The name comes first, so that a flaw in an unrelated certificate does no harm.
            if (!certificate.issuer.isSameAs(DistinguishedName.of(x509.getSubjectX500Principal()))) {
                continue;
            }
            Certificate candidate = new Certificate(x509);
            if (!certificate.pointsTo(candidate)) {
                continue;
            }
            if (candidate.isCurrent(now)) {
                return candidate;
            }
            outOfDate = candidate;
        }
        return outOfDate;
    }
}
