package outbox.support;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A private CA, made on the spot. */
public final class Authority {
    public record Issued(KeyPair keys, X509Certificate certificate) {}

    public final X509Certificate certificate;
    private final KeyPair keys = KeyPairGenerator.getInstance("EC").generateKeyPair();

    /** {@code limits} are extensions of its own certificate. */
    public Authority(Extension... limits) throws Exception {
        certificate = sign("CN=ca", keys, null, Duration.ZERO, limits);
    }

    /** The same name and key, as they were certified a year ago. */
    public X509Certificate expired() throws Exception {
        return sign("CN=ca", keys, null, Duration.ofDays(365));
    }

    /** Valid from yesterday until tomorrow. */
    public Issued issue(String algorithm, String address) throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance(algorithm).generateKeyPair();
        return new Issued(pair, sign("CN=leaf", pair, address, Duration.ZERO));
    }

    public SSLContext serverContext(String address) throws Exception {
        Issued issued = issue("EC", address);
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        store.setCertificateEntry("ca", certificate);
        store.setKeyEntry("server", issued.keys.getPrivate(), new char[0], new X509Certificate[] {issued.certificate});
        KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
        own.init(store, new char[0]);
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    public static void writePem(Path file, Object... blocks) throws IOException {
        try (JcaPEMWriter out = new JcaPEMWriter(Files.newBufferedWriter(file))) {
            for (Object block : blocks) {
                out.writeObject(block);
            }
        }
    }

    private X509Certificate sign(String subject, KeyPair of, String address, Duration age, Extension... more)
            throws Exception {
        Instant now = Instant.now().minus(age);
        JcaX509v3CertificateBuilder builder = new JcaX509v3CertificateBuilder(
                new X500Name("CN=ca"),
                BigInteger.valueOf(System.nanoTime()),
                Date.from(now.minus(Duration.ofDays(1))),
                Date.from(now.plus(Duration.ofDays(1))),
                new X500Name(subject),
                of.getPublic());
        builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(address == null));
        for (Extension extension : more) {
            builder.addExtension(extension);
        }
        if (address != null) {
            builder.addExtension(
                    Extension.subjectAlternativeName,
                    false,
                    new GeneralNames(new GeneralName(
                            Character.isDigit(address.charAt(0)) ? GeneralName.iPAddress : GeneralName.dNSName,
                            address)));
        }
        return new JcaX509CertificateConverter()
                .getCertificate(builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    }
}
