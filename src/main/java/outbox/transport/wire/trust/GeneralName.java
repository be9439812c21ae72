package outbox.transport.wire.trust;

import java.net.URI;
import java.security.cert.CertificateParsingException;
import java.util.ArrayList;
import java.util.List;

/** The forms that an alternative name or a name constraint can take (RFC 5280, 4.2.1.6), by their tags in DER. */
final class GeneralName {
    static final int OTHER = 0xa0;
    static final int EMAIL = 0x81;
    static final int HOST = 0x82;
    static final int DIRECTORY = 0xa4;
    static final int URI = 0x86;
    static final int ADDRESS = 0x87;

    private static final int X400 = 0xa3;
    private static final int EDI_PARTY = 0xa5;
    private static final int REGISTERED_ID = 0x88;

    private GeneralName() {}

    static List<Der> listIn(Der names) throws CertificateParsingException {
        List<Der> all = new ArrayList<>();
        for (Der name : names.parts()) {
            all.add(checked(name));
        }
        return all;
    }

    static Der checked(Der name) throws CertificateParsingException {
        switch (name.tag()) {
            case EMAIL, HOST, URI, ADDRESS, REGISTERED_ID -> {}
            case DIRECTORY -> DistinguishedName.of(name.inner());
            case OTHER, X400, EDI_PARTY -> name.parts();
            default -> throw Der.malformed();
        }
        return name;
    }
}
