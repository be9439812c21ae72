package outbox.transport.wire.trust;

import java.io.IOException;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.security.interfaces.DSAKey;
import java.security.interfaces.ECKey;
import java.security.interfaces.RSAKey;
import java.security.spec.PSSParameterSpec;
import java.util.List;
import java.util.Locale;

/** Which keys and signatures are good enough: those of 112 bits of security, which is OpenSSL's level 2. */
final class Algorithms {
    private static final int SHORTEST_MODULUS = 2048;
    private static final int SHORTEST_CURVE = 224;
    private static final String PSS = "RSASSA-PSS";

    /** How the names of good digests and signatures begin. A list of bad ones would let unknown ones pass. */
    private static final List<String> STRONG = List.of("SHA224", "SHA256", "SHA384", "SHA512", "SHA3", "ED");

    private Algorithms() {}

    static boolean isShort(PublicKey key) {
        if (key instanceof RSAKey rsa) {
            return rsa.getModulus().bitLength() < SHORTEST_MODULUS;
        }
        if (key instanceof DSAKey dsa) {
            return dsa.getParams() == null || dsa.getParams().getP().bitLength() < SHORTEST_MODULUS;
        }
        return key instanceof ECKey curve && curve.getParams().getOrder().bitLength() < SHORTEST_CURVE;
    }

    static boolean isWeaklySigned(X509Certificate certificate) {
        String name = certificate.getSigAlgName().equals(PSS) ? pssDigest(certificate) : certificate.getSigAlgName();
        String plain = name.toUpperCase(Locale.ROOT).replace("-", "");
        for (String strong : STRONG) {
            if (plain.startsWith(strong)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a key of this type could have made the certificate's signature. */
    static boolean fit(X509Certificate certificate, PublicKey key) {
        String signature = certificate.getSigAlgName();
        return switch (key.getAlgorithm()) {
            case "RSA" -> signature.endsWith("withRSA") || signature.equals(PSS);
            case PSS -> signature.equals(PSS);
            case "EC" -> signature.endsWith("withECDSA");
            case "DSA" -> signature.endsWith("withDSA");
            default -> signature.startsWith("Ed");
        };
    }

    /** PSS names its digest only in its parameters, where SHA-1 is the default. */
    private static String pssDigest(X509Certificate certificate) {
        byte[] encoded = certificate.getSigAlgParams();
        if (encoded == null) {
            return "SHA-1";
        }
        try {
            AlgorithmParameters parameters = AlgorithmParameters.getInstance(PSS);
            parameters.init(encoded);
            return parameters.getParameterSpec(PSSParameterSpec.class).getDigestAlgorithm();
        } catch (GeneralSecurityException | IOException e) {
            return "unknown";
        }
    }
}
