package outbox.transport.wire.trust;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;

/** What a certificate's key may be used for. An extension that is absent forbids nothing, except where noted. */
record Usage(X509Certificate certificate) {
    /** The object identifier of serverAuth, as it is encoded. */
    private static final String SERVING_TLS = "\053\006\001\005\005\007\003\001";

    // Bits of the key usage.
    private static final int SIGNS = 0;
    private static final int ENCRYPTS_KEYS = 2;
    private static final int SIGNS_CERTIFICATES = 5;

    // Bits of Netscape's type.
    private static final int NETSCAPE_SERVER = 1;

    /** Asked of the authorities too. As in curl, anyExtendedKeyUsage does not stand in for serverAuth. */
    boolean isForServers() throws CertificateParsingException {
        Der purposes = Extension.PURPOSES.in(certificate);
        if (purposes == null) {
            return true;
        }
        boolean found = false;
        for (Der purpose : purposes.parts()) {
            found |= purpose.expect(Der.OID).content().equals(SERVING_TLS);
        }
        return found;
    }

    /** {@code keyExchange} is the JDK's name for it. Only in plain "RSA" does a server decrypt and not sign. */
    boolean mayServe(String keyExchange) throws CertificateParsingException {
        int needed = keyExchange.equals("RSA") ? ENCRYPTS_KEYS : SIGNS;
        return allows(Extension.KEY_USAGE, needed) && allows(Extension.NETSCAPE_TYPE, NETSCAPE_SERVER);
    }

    /** A certificate on the way must say that it is a CA. */
    boolean mayIssue() throws CertificateParsingException {
        return certificate.getBasicConstraints() >= 0 && allows(Extension.KEY_USAGE, SIGNS_CERTIFICATES);
    }

    /** A trusted certificate may be older than the CA flag, and show in another way that it was meant as a CA. */
    boolean mayIssueAsRoot() throws CertificateParsingException {
        if (Extension.BASIC_CONSTRAINTS.in(certificate) != null) {
            return mayIssue();
        }
        Der keyUsage = Extension.KEY_USAGE.in(certificate);
        if (keyUsage != null) {
            return keyUsage.hasBit(SIGNS_CERTIFICATES);
        }
        return certificate.getVersion() == 1 && new Certificate(certificate).isSelfIssued();
    }

    private boolean allows(Extension extension, int bit) throws CertificateParsingException {
        Der bits = extension.in(certificate);
        return bits == null || bits.hasBit(bit);
    }
}
