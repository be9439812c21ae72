package outbox.transport.wire.trust;

import java.math.BigInteger;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** What one certificate says: its names, and who may have issued it. */
final class Certificate {
    // The parts of an authority key identifier, by their tags.
    static final int ISSUERS_KEY_ID = 0x80;
    static final int ISSUERS_ISSUER = 0xa1;
    static final int ISSUERS_SERIAL = 0x82;

    final X509Certificate x509;
    final DistinguishedName subject;
    final DistinguishedName issuer;
    final List<Der> alternativeNames;

    Certificate(X509Certificate x509) throws CertificateParsingException {
        this.x509 = x509;
        subject = DistinguishedName.of(x509.getSubjectX500Principal());
        issuer = DistinguishedName.of(x509.getIssuerX500Principal());
        Der names = Extension.ALTERNATIVE_NAMES.in(x509);
        alternativeNames = names == null ? List.of() : GeneralName.listIn(names);
    }

    /** {@code form} is one of {@link GeneralName}. */
    List<String> alternativeNames(int form) {
        List<String> found = new ArrayList<>();
        for (Der name : alternativeNames) {
            if (name.tag() == form) {
                found.add(name.content());
            }
        }
        return found;
    }

    /** As in curl, the last common name stands in only if no alternative name is a host or an address. */
    List<String> hostNames() {
        List<String> hosts = alternativeNames(GeneralName.HOST);
        if (!hosts.isEmpty() || !alternativeNames(GeneralName.ADDRESS).isEmpty()) {
            return hosts;
        }
        List<String> commonNames = subject.commonNames();
        return commonNames.isEmpty() ? List.of() : List.of(commonNames.get(commonNames.size() - 1));
    }

    boolean isCurrent(Instant now) {
        return !now.isBefore(x509.getNotBefore().toInstant())
                && !now.isAfter(x509.getNotAfter().toInstant());
    }

    /** An authority that changes its key certifies the new one under its own name. */
    boolean isSelfIssued() {
        return subject.isSameAs(issuer);
    }

    /** By what the two certificates say. No signature is checked. */
    boolean pointsTo(Certificate candidate) throws CertificateParsingException {
        if (!issuer.isSameAs(candidate.subject) || !Algorithms.fit(x509, candidate.x509.getPublicKey())) {
            return false;
        }
        Der hints = Extension.AUTHORITY_KEY.in(x509);
        if (hints == null) {
            return true;
        }
        for (Der hint : hints.parts()) {
            if (!candidate.answersTo(hint)) {
                return false;
            }
        }
        return true;
    }

    CertificateException refusal(String fault) {
        return new CertificateException("the certificate of " + x509.getSubjectX500Principal() + " " + fault);
    }

    private boolean answersTo(Der hint) throws CertificateParsingException {
        return switch (hint.tag()) {
            case ISSUERS_KEY_ID -> hasNoOtherKeyId(hint.content());
            case ISSUERS_ISSUER -> hasNoOtherIssuer(GeneralName.listIn(hint));
            case ISSUERS_SERIAL ->
                !hint.content().isEmpty() && new BigInteger(hint.bytes()).equals(x509.getSerialNumber());
            default -> throw Der.malformed();
        };
    }

    private boolean hasNoOtherKeyId(String keyId) throws CertificateParsingException {
        Der own = Extension.SUBJECT_KEY.in(x509);
        return own == null || own.content().equals(keyId);
    }

    private boolean hasNoOtherIssuer(List<Der> names) throws CertificateParsingException {
        for (Der name : names) {
            if (name.tag() == GeneralName.DIRECTORY) {
                return DistinguishedName.of(name.inner()).isSameAs(issuer);
            }
        }
        return true;
    }
}
