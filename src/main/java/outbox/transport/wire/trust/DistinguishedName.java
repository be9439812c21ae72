package outbox.transport.wire.trust;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.cert.CertificateParsingException;
import java.util.ArrayList;
import java.util.List;
import javax.security.auth.x500.X500Principal;

/** A certificate's subject or issuer, such as {@code O=Acme, CN=ca}. */
final class DistinguishedName {
    // Object identifiers, as they are encoded.
    private static final String COMMON_NAME = "\125\004\003";
    private static final String EMAIL_ADDRESS = "\052\206\110\206\367\015\001\011\001";

    private static final int UTF8_STRING = 0x0c;
    private static final int PRINTABLE_STRING = 0x13;
    private static final int TELETEX_STRING = 0x14;
    private static final int IA5_STRING = 0x16;
    private static final int BMP_STRING = 0x1e;

    /** {@code level} counts from the most general part of the name. One level may hold several attributes. */
    private record Attribute(int level, String type, Der value) {}

    private final List<Attribute> attributes;

    private DistinguishedName(List<Attribute> attributes) {
        this.attributes = attributes;
    }

    static DistinguishedName of(X500Principal name) throws CertificateParsingException {
        return of(Der.of(name.getEncoded()));
    }

    static DistinguishedName of(Der name) throws CertificateParsingException {
        List<Attribute> attributes = new ArrayList<>();
        List<Der> levels = name.expect(Der.SEQUENCE).parts();
        for (int level = 0; level < levels.size(); level++) {
            for (Der attribute : levels.get(level).expect(Der.SET).parts()) {
                List<Der> pair = attribute.expect(Der.SEQUENCE).parts();
                if (pair.size() != 2) {
                    throw Der.malformed();
                }
                attributes.add(new Attribute(level, pair.get(0).expect(Der.OID).content(), pair.get(1)));
            }
        }
        return new DistinguishedName(attributes);
    }

    boolean isEmpty() {
        return attributes.isEmpty();
    }

    /** From the most general to the most specific. */
    List<String> commonNames() {
        return texts(COMMON_NAME);
    }

    List<String> emailAddresses() {
        return texts(EMAIL_ADDRESS);
    }

    boolean isSameAs(DistinguishedName other) {
        return attributes.size() == other.attributes.size() && startsWith(other);
    }

    boolean startsWith(DistinguishedName base) {
        int shared = base.attributes.size();
        if (shared > attributes.size()) {
            return false;
        }
        for (int i = 0; i < shared; i++) {
            if (!isSame(attributes.get(i), base.attributes.get(i))) {
                return false;
            }
        }
        if (shared == 0 || shared == attributes.size()) {
            return true;
        }
        // The base must not end in the middle of a level.
        return attributes.get(shared).level > attributes.get(shared - 1).level;
    }

    private List<String> texts(String type) {
        List<String> texts = new ArrayList<>();
        for (Attribute attribute : attributes) {
            if (attribute.type.equals(type)) {
                texts.add(text(attribute.value));
            }
        }
        return texts;
    }

    /** Text is the same in any encoding, with any spacing, and in either case of ASCII. */
    private static boolean isSame(Attribute one, Attribute other) {
        if (one.level != other.level || !one.type.equals(other.type)) {
            return false;
        }
        if (one.value.tag() == other.value.tag() && one.value.content().equals(other.value.content())) {
            return true;
        }
        return isText(one.value) && isText(other.value) && folded(one.value).equals(folded(other.value));
    }

    private static boolean isText(Der value) {
        return List.of(UTF8_STRING, PRINTABLE_STRING, TELETEX_STRING, IA5_STRING, BMP_STRING)
                .contains(value.tag());
    }

    private static String text(Der value) {
        return switch (value.tag()) {
            case UTF8_STRING -> new String(value.bytes(), UTF_8);
            case BMP_STRING -> new String(value.bytes(), UTF_16BE);
            default -> value.content();
        };
    }

    private static String folded(Der value) {
        return HostNames.lowerCase(text(value).replaceAll("\\s+", " ").replaceAll("^ | $", ""));
    }
}
