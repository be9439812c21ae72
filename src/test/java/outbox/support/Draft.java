package outbox.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1Encodable;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.DERIA5String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.GeneralSubtree;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.NameConstraints;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.X509v1CertificateBuilder;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.operator.ContentSigner;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** A certificate yet to be signed, which may break any rule. Names are written as in OpenSSL: "DNS:a.test". */
public final class Draft {
    private static final Provider ANY_ALGORITHM = new BouncyCastleProvider();
    private static final AtomicLong SERIALS = new AtomicLong(1000);

    private final Map<ASN1ObjectIdentifier, Extension> extensions = new LinkedHashMap<>();
    private X500Name subject;
    private KeyPair keys = newKeys("EC", 256);
    private String signature = "";
    private Duration shift = Duration.ZERO;
    private boolean firstVersion;

    private Draft(String subject) {
        this.subject = new X500Name(subject);
    }

    public static Draft authority(String subject) {
        return new Draft(subject).with(Extension.basicConstraints, true, new BasicConstraints(true));
    }

    public static Draft server(String... names) {
        return new Draft("CN=leaf").names(names);
    }

    public KeyPair keys() {
        return keys;
    }

    public Draft subject(String name) {
        subject = new X500Name(name);
        return this;
    }

    public Draft keys(KeyPair pair) {
        keys = pair;
        return this;
    }

    public Draft key(String algorithm, int bits) {
        return keys(newKeys(algorithm, bits));
    }

    /** The algorithm with which its issuer signs it. */
    public Draft signedWith(String algorithm) {
        signature = algorithm;
        return this;
    }

    /** It is valid from a day before this time until a day after. */
    public Draft shifted(int days) {
        shift = Duration.ofDays(days);
        return this;
    }

    public Draft firstVersion() {
        firstVersion = true;
        return this;
    }

    public Draft names(String... names) {
        if (names.length == 0) {
            return without(Extension.subjectAlternativeName);
        }
        GeneralName[] parsed = Stream.of(names).map(Draft::name).toArray(GeneralName[]::new);
        return with(Extension.subjectAlternativeName, false, new GeneralNames(parsed));
    }

    public Draft permits(String... names) {
        return with(Extension.nameConstraints, true, new NameConstraints(subtrees(names), null));
    }

    public Draft excludes(String... names) {
        return with(Extension.nameConstraints, true, new NameConstraints(null, subtrees(names)));
    }

    public Draft purposes(KeyPurposeId... purposes) {
        return with(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes));
    }

    public Draft usage(int bits) {
        return with(Extension.keyUsage, true, new KeyUsage(bits));
    }

    public Draft pathLength(int intermediates) {
        return with(Extension.basicConstraints, true, new BasicConstraints(intermediates));
    }

    public Draft with(ASN1ObjectIdentifier id, boolean critical, ASN1Encodable value) {
        try {
            extensions.put(id, Extension.create(id, critical, value));
            return this;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** An extension that is not critical, and holds these very bytes. */
    public Draft withBytes(ASN1ObjectIdentifier id, String hex) {
        extensions.put(id, new Extension(id, false, HexFormat.of().parseHex(hex)));
        return this;
    }

    public Draft without(ASN1ObjectIdentifier id) {
        extensions.remove(id);
        return this;
    }

    public X509CertificateHolder selfSigned() {
        return signedBy(this);
    }

    public X509CertificateHolder signedBy(Draft issuer) {
        Instant middle = Instant.now().plus(shift);
        Date from = Date.from(middle.minus(Duration.ofDays(1)));
        Date until = Date.from(middle.plus(Duration.ofDays(1)));
        BigInteger serial = BigInteger.valueOf(SERIALS.incrementAndGet());
        SubjectPublicKeyInfo key =
                SubjectPublicKeyInfo.getInstance(keys.getPublic().getEncoded());
        try {
            ContentSigner signer = new JcaContentSignerBuilder(
                            signature.isEmpty() ? issuer.usualSignature() : signature)
                    .setProvider(ANY_ALGORITHM)
                    .build(issuer.keys.getPrivate());
            if (firstVersion) {
                return new X509v1CertificateBuilder(issuer.subject, serial, from, until, subject, key).build(signer);
            }
            X509v3CertificateBuilder builder =
                    new X509v3CertificateBuilder(issuer.subject, serial, from, until, subject, key);
            for (Extension extension : extensions.values()) {
                builder.addExtension(extension);
            }
            return builder.build(signer);
        } catch (OperatorCreationException | IOException e) {
            throw new IllegalStateException(e);
        }
    }

    private String usualSignature() {
        return switch (keys.getPublic().getAlgorithm()) {
            case "EC" -> "SHA256withECDSA";
            case "RSA" -> "SHA256withRSA";
            case "DSA" -> "SHA256withDSA";
            default -> "Ed25519";
        };
    }

    private static KeyPair newKeys(String algorithm, int bits) {
        try {
            // The JDK no longer has the short curves.
            KeyPairGenerator generator = algorithm.equals("EC") && bits < 256
                    ? KeyPairGenerator.getInstance(algorithm, ANY_ALGORITHM)
                    : KeyPairGenerator.getInstance(algorithm);
            generator.initialize(bits);
            return generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static GeneralSubtree[] subtrees(String... names) {
        List<GeneralSubtree> subtrees = new ArrayList<>();
        for (String name : names) {
            subtrees.add(new GeneralSubtree(name(name)));
        }
        return subtrees.toArray(new GeneralSubtree[0]);
    }

    private static GeneralName name(String text) {
        String[] parts = text.split(":", 2);
        return switch (parts[0]) {
            case "DNS" -> new GeneralName(GeneralName.dNSName, new DERIA5String(parts[1]));
            case "IP" -> new GeneralName(GeneralName.iPAddress, parts[1]);
            case "email" -> new GeneralName(GeneralName.rfc822Name, parts[1]);
            case "URI" -> new GeneralName(GeneralName.uniformResourceIdentifier, parts[1]);
            case "dir" -> new GeneralName(GeneralName.directoryName, parts[1]);
            case "RID" -> new GeneralName(GeneralName.registeredID, parts[1]);
            default -> throw new IllegalArgumentException(text);
        };
    }
}
