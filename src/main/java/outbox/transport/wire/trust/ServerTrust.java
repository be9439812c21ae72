package outbox.transport.wire.trust;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;
import outbox.util.Clock;

/** Puts each server to {@link ChainCheck}, unless it is not to be checked. */
public final class ServerTrust extends X509ExtendedTrustManager {
    private final @Nullable Authorities authorities;
    private final Clock clock;
    private final boolean checks;

    /** Null {@code authorities} are the JDK's own. */
    public ServerTrust(@Nullable Authorities authorities, Clock clock, boolean checks) {
        this.checks = checks;
        this.authorities = authorities;
        this.clock = clock;
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        if (checks) {
            ChainCheck.check(chain, type, authorities, clock.now());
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

    private static CertificateException unused() {
        return new CertificateException("only servers on sockets are checked");
    }
}
