package outbox.transport.wire;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import outbox.util.Clock;

/**
 * The JDK's checks of a server, and a plain word about dates. On a device without a clock battery that is the usual
 * fault, and the JDK either hides it in "no valid path" or, for a certificate that is itself trusted, never looks.
 */
final class DatedTrust extends X509ExtendedTrustManager {
    private final @Nullable Authorities authorities;
    private final Clock clock;
    private final boolean checks;

    /** Null {@code authorities} are the JDK's own. */
    DatedTrust(@Nullable Authorities authorities, Clock clock, boolean checks) {
        this.checks = checks;
        this.authorities = authorities;
        this.clock = clock;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        if (!checks) {
            return;
        }
        checkDates(chain[0]);
        try {
            check(chain, type, socket);
        } catch (CertificateException e) {
            for (X509Certificate certificate : chain) {
                checkDates(certificate);
            }
            throw String.valueOf(e.getMessage()).contains("PKIX path building")
                    ? new CertificateException(
                            "its certificate is not from a trusted CA; name a private one in tls.ca or --cacert")
                    : e;
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        throw unused();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw unused();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        throw unused();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        throw unused();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        throw unused();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private void check(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        if (authorities == null) {
            Authorities.of(null).checkServerTrusted(chain, type, socket);
            return;
        }
        try {
            authorities.trusting(chain).checkServerTrusted(chain, type, socket);
        } catch (CertificateException e) {
            // One name can be spelt in several ways.
            authorities.trusting().checkServerTrusted(chain, type, socket);
        }
    }

    private void checkDates(X509Certificate certificate) throws CertificateException {
        Instant now = clock.now().truncatedTo(ChronoUnit.SECONDS);
        Instant from = certificate.getNotBefore().toInstant();
        Instant until = certificate.getNotAfter().toInstant();
        if (now.isBefore(from) || now.isAfter(until)) {
            String fault = now.isBefore(from) ? "is not yet valid (until " + from + ")" : "expired at " + until;
            throw new CertificateException(
                    "check this machine's clock, which says " + now + ": the certificate " + fault);
        }
    }

    private static CertificateException unused() {
        return new CertificateException("only servers on sockets are checked");
    }
}
