package outbox.transport.wire;

import java.io.IOException;
import java.io.StringReader;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.X509ExtendedKeyManager;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.jspecify.annotations.Nullable;
import outbox.transport.NotSent;

/**
 * A client's certificate. As in curl it is always shown, where the JDK would go by the authorities that a server names.
 */
final class ClientIdentity extends X509ExtendedKeyManager {
    private static final String ALIAS = "client";

    private final List<X509Certificate> chain = new ArrayList<>();
    private final PrivateKey key;

    ClientIdentity(TlsContexts.Pem certFile, TlsContexts.Pem keyFile)
            throws GeneralSecurityException, IOException, NotSent {
        for (Object block : blocks(certFile)) {
            if (block instanceof X509CertificateHolder holder) {
                chain.add(new JcaX509CertificateConverter().getCertificate(holder));
            }
        }
        if (chain.isEmpty()) {
            throw new NotSent(certFile.source() + " holds no PEM certificate");
        }
        key = key(keyFile);
    }

    /** It costs a signature, so it is for when the key is given, and not for each connection. */
    boolean keyMatches() throws GeneralSecurityException {
        PublicKey certified = chain.get(0).getPublicKey();
        if (!certified.getAlgorithm().equals(key.getAlgorithm())) {
            return false;
        }
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "EC" -> "SHA256withECDSA";
                    case "EdDSA" -> "EdDSA";
                    default -> "SHA256withRSA";
                });
        signature.initSign(key);
        signature.update((byte) 0);
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        signature.update((byte) 0);
        return signature.verify(signed);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] types, Principal[] issuers, Socket socket) {
        return List.of(types).contains(key.getAlgorithm()) ? ALIAS : null;
    }

    @Override
    public String[] getClientAliases(String type, Principal[] issuers) {
        return new String[] {ALIAS};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return chain.toArray(new X509Certificate[0]);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return key;
    }

    @Override
    public @Nullable String chooseServerAlias(String type, Principal[] issuers, Socket socket) {
        return null;
    }

    @Override
    public String[] getServerAliases(String type, Principal[] issuers) {
        return new String[0];
    }

    private static PrivateKey key(TlsContexts.Pem file) throws IOException, NotSent {
        for (Object block : blocks(file)) {
            if ((block instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : block) instanceof PrivateKeyInfo info) {
                return new JcaPEMKeyConverter().getPrivateKey(info);
            }
        }
        throw new NotSent(
                file.source() + " holds no PEM private key, or one with a passphrase; `openssl pkey` removes that");
    }

    private static List<Object> blocks(TlsContexts.Pem file) throws IOException {
        List<Object> blocks = new ArrayList<>();
        try (PEMParser parser = new PEMParser(new StringReader(file.text()))) {
            for (Object block; (block = parser.readObject()) != null; ) {
                blocks.add(block);
            }
        }
        return blocks;
    }
}
