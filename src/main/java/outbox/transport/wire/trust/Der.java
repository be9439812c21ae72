package outbox.transport.wire.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.security.cert.CertificateParsingException;
import java.util.ArrayList;
import java.util.List;

/**
 * One value of a certificate, in DER. The JDK passes over an extension that it cannot parse, as if the limit were not
 * there, and Bouncy Castle's parser is slow to load.
 *
 * @param content a char for each byte, so that values compare by content
 */
record Der(int tag, String content) {
    static final int BOOLEAN = 0x01;
    static final int INTEGER = 0x02;
    static final int BITS = 0x03;
    static final int OCTETS = 0x04;
    static final int OID = 0x06;
    static final int SEQUENCE = 0x30;
    static final int SET = 0x31;

    private static final int LONG_TAG = 0x1f;
    private static final int LONG_LENGTH = 0x80;
    private static final int MOST_LENGTH_BYTES = 3;

    static Der of(byte[] encoded) throws CertificateParsingException {
        return wrapping(OCTETS, encoded).inner();
    }

    static Der wrapping(int tag, byte[] encoded) {
        return new Der(tag, new String(encoded, ISO_8859_1));
    }

    static CertificateParsingException malformed() {
        return new CertificateParsingException("one of its certificates is malformed");
    }

    Der expect(int wanted) throws CertificateParsingException {
        if (tag != wanted) {
            throw malformed();
        }
        return this;
    }

    /** The one value that this one wraps. */
    Der inner() throws CertificateParsingException {
        List<Der> parts = parts();
        if (parts.size() != 1) {
            throw malformed();
        }
        return parts.get(0);
    }

    List<Der> parts() throws CertificateParsingException {
        List<Der> parts = new ArrayList<>();
        int at = 0;
        while (at < content.length()) {
            int partTag = byteAt(at++);
            int length = byteAt(at++);
            if ((partTag & LONG_TAG) == LONG_TAG || length == LONG_LENGTH || length > LONG_LENGTH + MOST_LENGTH_BYTES) {
                throw malformed();
            }
            if (length > LONG_LENGTH) {
                int end = at + length - LONG_LENGTH;
                length = 0;
                while (at < end) {
                    length = (length << 8) | byteAt(at++);
                }
            }
            if (at + length > content.length()) {
                throw malformed();
            }
            parts.add(new Der(partTag, content.substring(at, at + length)));
            at += length;
        }
        return parts;
    }

    /** Of a bit string, whose first byte only counts the padding. Bit 0 is the highest. */
    boolean hasBit(int bit) {
        int at = 1 + bit / 8;
        return at < content.length() && (content.charAt(at) & (0x80 >> (bit % 8))) != 0;
    }

    byte[] bytes() {
        return content.getBytes(ISO_8859_1);
    }

    private int byteAt(int at) throws CertificateParsingException {
        if (at >= content.length()) {
            throw malformed();
        }
        return content.charAt(at);
    }
}
