package outbox.support;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.X509ExtendedKeyManager;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;

/** What a server sends, with its own certificate first, and what its client trusts. */
public record Chain(Draft server, List<X509CertificateHolder> sent, List<X509CertificateHolder> trusted) {
    /** Each is signed by the next. The last signs itself, and is trusted but not sent. */
    public static Chain of(Draft... drafts) {
        List<X509CertificateHolder> sent = new ArrayList<>();
        for (int i = 0; i + 1 < drafts.length; i++) {
            sent.add(drafts[i].signedBy(drafts[i + 1]));
        }
        return new Chain(drafts[0], sent, List.of(drafts[drafts.length - 1].selfSigned()));
    }

    /** The server's certificate signs itself, and is trusted. */
    public static Chain selfSigned(Draft server) {
        List<X509CertificateHolder> only = List.of(server.selfSigned());
        return new Chain(server, only, only);
    }

    public Chain sending(X509CertificateHolder... certificates) {
        return new Chain(server, List.of(certificates), trusted);
    }

    public Chain trusting(X509CertificateHolder... certificates) {
        return new Chain(server, sent, List.of(certificates));
    }

    public Path writeTrusted(Path file) throws IOException {
        Authority.writePem(file, trusted.toArray());
        return file;
    }

    /** A key store would refuse a chain that is out of order or flawed. */
    public Server serve() throws GeneralSecurityException {
        X509Certificate[] chain = new X509Certificate[sent.size()];
        for (int i = 0; i < chain.length; i++) {
            chain[i] = new JcaX509CertificateConverter().getCertificate(sent.get(i));
        }
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(new KeyManager[] {new OneIdentity(chain, server.keys().getPrivate())}, null, null);
        return new Server().start(context, false);
    }

    private static final class OneIdentity extends X509ExtendedKeyManager {
        private final X509Certificate[] chain;
        private final PrivateKey key;

        OneIdentity(X509Certificate[] chain, PrivateKey key) {
            this.chain = chain;
            this.key = key;
        }

        @Override
        public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
            return keyType.equals(key.getAlgorithm()) ? "server" : null;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return chain;
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return key;
        }

        @Override
        public String[] getServerAliases(String keyType, Principal[] issuers) {
            return new String[] {"server"};
        }

        @Override
        public String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public String[] getClientAliases(String keyType, Principal[] issuers) {
            return new String[0];
        }
    }
}
