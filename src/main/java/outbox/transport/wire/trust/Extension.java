package outbox.transport.wire.trust;

import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import org.jspecify.annotations.Nullable;

/** The extensions of a certificate that are understood here. */
enum Extension {
    SUBJECT_KEY("2.5.29.14", Der.OCTETS),
    KEY_USAGE("2.5.29.15", Der.BITS),
    ALTERNATIVE_NAMES("2.5.29.17", Der.SEQUENCE),
    BASIC_CONSTRAINTS("2.5.29.19", Der.SEQUENCE),
    NAME_CONSTRAINTS("2.5.29.30", Der.SEQUENCE),
    AUTHORITY_KEY("2.5.29.35", Der.SEQUENCE),
    PURPOSES("2.5.29.37", Der.SEQUENCE),
    NETSCAPE_TYPE("2.16.840.1.113730.1.1", Der.BITS),

    // These limit nothing for a client that asks for no policy and fetches no revocation list.
    REVOCATION_LISTS("2.5.29.31", Der.SEQUENCE),
    POLICIES("2.5.29.32", Der.SEQUENCE),
    POLICY_MAPPINGS("2.5.29.33", Der.SEQUENCE),
    POLICY_CONSTRAINTS("2.5.29.36", Der.SEQUENCE),
    INHIBIT_ANY_POLICY("2.5.29.54", Der.INTEGER);

    private final String oid;
    private final int tag;

    Extension(String oid, int tag) {
        this.oid = oid;
        this.tag = tag;
    }

    static boolean mayBeCritical(String oid) {
        for (Extension known : values()) {
            if (known.oid.equals(oid)) {
                return known != SUBJECT_KEY && known != AUTHORITY_KEY;
            }
        }
        return false;
    }

    /** Throws if one of these extensions is there but garbled, even if no rule would have looked at it. */
    static void checkForms(X509Certificate certificate) throws CertificateParsingException {
        for (Extension known : values()) {
            Der value = known.in(certificate);
            if (value == null || known.tag != Der.SEQUENCE) {
                continue;
            }
            for (Der member : value.parts()) {
                if (!known.mayHold(member.tag())) {
                    throw Der.malformed();
                }
            }
        }
    }

    /** Null if the certificate lacks it. */
    @Nullable
    Der in(X509Certificate certificate) throws CertificateParsingException {
        byte[] wrapped = certificate.getExtensionValue(oid);
        return wrapped == null ? null : Der.of(wrapped).inner().expect(tag);
    }

    private boolean mayHold(int member) {
        return switch (this) {
            case BASIC_CONSTRAINTS -> member == Der.BOOLEAN || member == Der.INTEGER;
            case NAME_CONSTRAINTS -> member == NameConstraints.PERMITTED || member == NameConstraints.EXCLUDED;
            case AUTHORITY_KEY ->
                member == Certificate.ISSUERS_KEY_ID
                        || member == Certificate.ISSUERS_ISSUER
                        || member == Certificate.ISSUERS_SERIAL;
            case REVOCATION_LISTS -> member == Der.SEQUENCE;
            default -> true;
        };
    }
}
