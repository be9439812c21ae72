package outbox.transport.wire.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import outbox.transport.NotSent;

/**
 * The authorities of a PEM file. A system's has over a hundred, and a server needs one, so they are parsed only on
 * demand.
 */
public final class Authorities {
    /** Only at the start of a line, so that one that is commented out is not trusted. */
    private static final String BEGIN = "\n-----BEGIN CERTIFICATE-----";

    /** In DER, as Latin-1. */
    private final List<String> certificates = new ArrayList<>();

    private final String source;

    /** {@code source} says where the text is from, for messages. */
    public Authorities(String text, String source) throws NotSent {
        this.source = source;
        String pem = "\n" + text;
        try {
            for (int at = pem.indexOf(BEGIN); at >= 0; at = pem.indexOf(BEGIN, at + 1)) {
                String base64 = pem.substring(at + BEGIN.length(), pem.indexOf("-----END ", at));
                certificates.add(new String(Base64.getMimeDecoder().decode(base64), ISO_8859_1));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new NotSent(broken());
        }
        if (certificates.isEmpty()) {
            throw new NotSent(source + " holds no PEM certificate");
        }
    }

    public List<X509Certificate> all() throws CertificateException {
        return parse(certificates);
    }

    int size() {
        return certificates.size();
    }

    /** Those that spell the name of an issuer in {@code chain} as it does. */
    List<X509Certificate> namedIn(X509Certificate[] chain) throws CertificateException {
        List<String> issuers = new ArrayList<>();
        for (X509Certificate certificate : chain) {
            issuers.add(new String(certificate.getIssuerX500Principal().getEncoded(), ISO_8859_1));
        }
        List<String> named = new ArrayList<>();
        for (String der : certificates) {
            if (issuers.stream().anyMatch(der::contains)) {
                named.add(der);
            }
        }
        return parse(named);
    }

    private List<X509Certificate> parse(List<String> encoded) throws CertificateException {
        List<X509Certificate> parsed = new ArrayList<>();
        try {
            CertificateFactory factory = CertificateFactory.getInstance("X.509");
            for (String der : encoded) {
                parsed.add((X509Certificate)
                        factory.generateCertificate(new ByteArrayInputStream(der.getBytes(ISO_8859_1))));
            }
        } catch (CertificateException e) {
            throw new CertificateException(broken());
        }
        return parsed;
    }

    private String broken() {
        return source + " holds something other than PEM certificates";
    }
}
