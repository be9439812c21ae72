package outbox.transport.wire.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.security.auth.x500.X500Principal;
import outbox.body.Body;
import outbox.lab.fuzz.FuzzTarget;
import outbox.support.Authority;
import outbox.transport.NotSent;

/** Fuzz targets for certificates. Only a {@link CertificateException} may be thrown. */
public final class TrustFuzz {
    private static final String HOST = "a.test";

    private TrustFuzz() {}

    public static List<FuzzTarget> targets() throws Exception {
        byte[] name = new X500Principal("CN=leaf+OU=two  words, O=Bücher, EMAILADDRESS=me@a.test").getEncoded();
        byte[] subtrees = subtrees(name);
        byte[] constraints = encode(
                Der.SEQUENCE, encode(NameConstraints.PERMITTED, subtrees), encode(NameConstraints.EXCLUDED, subtrees));
        Authority authority = new Authority(new org.bouncycastle.asn1.x509.Extension(
                org.bouncycastle.asn1.x509.Extension.nameConstraints, true, constraints));
        X509Certificate leaf = authority.issue("EC", HOST).certificate();
        List<X509Certificate> sound =
                List.of(leaf, authority.issue("EC", "10.0.0.1").certificate(), authority.certificate);
        List<Body> certificates = new ArrayList<>();
        for (X509Certificate certificate : sound) {
            certificates.add(Body.of(certificate.getEncoded()));
        }
        return List.of(
                FuzzTarget.ofBytes("der", input -> readDer(input, sound), List.of(Body.of(name), Body.of(constraints))),
                FuzzTarget.ofBytes("certificates", input -> readCertificate(input, sound), certificates));
    }

    /** One for each form of name. */
    private static byte[] subtrees(byte[] directoryName) {
        return join(Stream.of(
                        encode(GeneralName.HOST, HOST.getBytes(UTF_8)),
                        encode(GeneralName.ADDRESS, new byte[] {10, 0, 0, 0, -1, 0, 0, 0}),
                        encode(GeneralName.EMAIL, "me@a.test".getBytes(UTF_8)),
                        encode(GeneralName.URI, ".a.test".getBytes(UTF_8)),
                        encode(GeneralName.DIRECTORY, directoryName))
                .map(base -> encode(Der.SEQUENCE, base))
                .toArray(byte[][]::new));
    }

    /** A value reads the same once it is written again. It is then tried as a name, and as constraints. */
    private static void readDer(byte[] input, List<X509Certificate> sound) throws CertificateException {
        Der value;
        try {
            value = Der.of(input);
        } catch (CertificateParsingException malformed) {
            return;
        }
        assertThat(Der.of(encode(value.tag(), value.bytes()))).isEqualTo(value);
        mayRefuse(() -> {
            DistinguishedName name = DistinguishedName.of(value);
            assertThat(name.isSameAs(DistinguishedName.of(value))).isTrue();
            assertThat(name.commonNames()).doesNotContainNull();
            DistinguishedName other = new Certificate(sound.get(0)).subject;
            assertThat(name.isSameAs(other)).isEqualTo(other.isSameAs(name));
        });
        for (X509Certificate certificate : sound) {
            mayRefuse(() -> NameConstraints.of(value).allowServer(new Certificate(certificate)));
            mayRefuse(() -> NameConstraints.of(value).allowAuthority(new Certificate(certificate)));
        }
    }

    /** A server may send it as its own or as its issuer's. A user may also name it as an authority. */
    private static void readCertificate(byte[] input, List<X509Certificate> sound) {
        X509Certificate sent;
        try {
            sent = (X509Certificate)
                    CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(input));
        } catch (CertificateException | RuntimeException refusedByTheJdk) {
            return;
        }
        X509Certificate leaf = sound.get(0);
        X509Certificate root = sound.get(sound.size() - 1);
        mayRefuse(() -> HostCheck.checkName(sent, HOST));
        mayRefuse(() -> Extension.checkForms(sent));
        mayRefuse(() -> NameConstraints.of(Extension.NAME_CONSTRAINTS.in(root)).allowServer(new Certificate(sent)));
        mayRefuse(() -> check(sent, leaf, sent));
        mayRefuse(() -> check(root, sent, root));
        mayRefuse(() -> check(sent, sent));
    }

    private static void check(X509Certificate trusted, X509Certificate... chain) throws CertificateException {
        String base64 = Base64.getMimeEncoder().encodeToString(trusted.getEncoded());
        try {
            Authorities authorities = new Authorities(
                    "-----BEGIN CERTIFICATE-----\n" + base64 + "\n-----END CERTIFICATE-----\n", "ca.pem");
            ChainCheck.check(
                    chain, "ECDHE_ECDSA", authorities, chain[0].getNotBefore().toInstant());
        } catch (NotSent unreadable) {
            throw new CertificateException(unreadable);
        }
    }

    private interface Reading {
        void run() throws CertificateException;
    }

    private static void mayRefuse(Reading reading) {
        try {
            reading.run();
        } catch (CertificateException refusal) {
            assertThat(refusal.getMessage()).isNotBlank();
        }
    }

    private static byte[] encode(int tag, byte[]... parts) {
        byte[] content = join(parts);
        int length = content.length;
        byte[] head = length < 0x80
                ? new byte[] {(byte) tag, (byte) length}
                : new byte[] {(byte) tag, (byte) 0x82, (byte) (length >> 8), (byte) length};
        return join(head, content);
    }

    private static byte[] join(byte[]... parts) {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Stream.of(parts).forEach(all::writeBytes);
        return all.toByteArray();
    }
}
