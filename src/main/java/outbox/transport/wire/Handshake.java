package outbox.transport.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.StandardConstants;
import org.apache.hc.client5.http.ssl.TlsSocketStrategy;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;
import outbox.request.Options;
import outbox.transport.wire.trust.HostCheck;

/**
 * Starts TLS. The JDK alone would refuse a name with an underscore, and would not tell the server one without a dot.
 */
record Handshake(SSLContext context, Options options) implements TlsSocketStrategy {
    @Override
    public SSLSocket upgrade(Socket socket, String target, int port, @Nullable Object attachment, HttpContext unused)
            throws IOException {
        String ascii = Resolver.ascii(target);
        String host = ascii.endsWith(".") ? ascii.substring(0, ascii.length() - 1) : ascii;
        SSLSocket tls = (SSLSocket) context.getSocketFactory().createSocket(socket, host, port, true);
        tls.setEnabledCipherSuites(withChaChaFirst(tls.getEnabledCipherSuites()));
        if (!Resolver.isAddress(host)) {
            SSLParameters parameters = tls.getSSLParameters();
            parameters.setServerNames(
                    List.of(new SNIServerName(StandardConstants.SNI_HOST_NAME, host.getBytes(UTF_8)) {}));
            tls.setSSLParameters(parameters);
        }
        if (options.has(Options.Name.TLS_1_3)) {
            tls.setEnabledProtocols(new String[] {"TLSv1.3"});
        }
        tls.startHandshake();
        if (!options.has(Options.Name.INSECURE)) {
            checkHost((X509Certificate) tls.getSession().getPeerCertificates()[0], host);
        }
        return tls;
    }

    /**
     * AES needs the processor's instructions to be fast. Java's quick compiler does not use them, and small devices
     * often lack them. The server still chooses.
     */
    private static String[] withChaChaFirst(String[] suites) {
        List<String> chaCha = new ArrayList<>();
        List<String> others = new ArrayList<>();
        for (String suite : suites) {
            // Plain Diffie-Hellman keeps its place behind the elliptic curves.
            if (suite.contains("CHACHA20") && !suite.startsWith("TLS_DHE")) {
                chaCha.add(suite);
            } else {
                others.add(suite);
            }
        }
        chaCha.addAll(others);
        return chaCha.toArray(new String[0]);
    }

    private static void checkHost(X509Certificate certificate, String host) throws IOException {
        try {
            if (Resolver.isAddress(host)) {
                HostCheck.checkAddress(certificate, host);
            } else {
                HostCheck.checkName(certificate, host);
            }
        } catch (CertificateException e) {
            throw new SSLPeerUnverifiedException(e.getMessage());
        }
    }
}
