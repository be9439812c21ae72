package outbox.transport.wire.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

/** Whether a server's certificate is for the host that was asked for. */
public final class HostCheck {
    /** What stands before an IPv4 address that is written as IPv6. */
    private static final String MAPPED_PREFIX = "\0".repeat(10) + "\377\377";

    private static final int MOST_NAMES_SHOWN = 5;

    private HostCheck() {}

    /** {@code host} is in ASCII, without a final dot. */
    public static void checkName(X509Certificate server, String host) throws CertificateException {
        Certificate certificate = new Certificate(server);
        for (String certified : certificate.hostNames()) {
            if (HostNames.covers(certified, host)) {
                return;
            }
        }
        throw mismatch(certificate, host);
    }

    /** Only an alternative name of the address form counts. */
    public static void checkAddress(X509Certificate server, String address)
            throws CertificateException, UnknownHostException {
        Certificate certificate = new Certificate(server);
        if (!certificate.alternativeNames(GeneralName.ADDRESS).contains(encoded(address))) {
            throw mismatch(certificate, "the address " + address);
        }
    }

    private static String encoded(String address) throws UnknownHostException {
        String bytes = new String(InetAddress.getByName(address).getAddress(), ISO_8859_1);
        boolean shortenedByJava = address.contains(":") && bytes.length() == 4;
        return shortenedByJava ? MAPPED_PREFIX + bytes : bytes;
    }

    private static CertificateException mismatch(Certificate certificate, String asked) {
        List<String> names = new ArrayList<>();
        for (String host : certificate.hostNames()) {
            names.add(host.replaceAll("[^ -~]", "?"));
        }
        for (String address : certificate.alternativeNames(GeneralName.ADDRESS)) {
            names.add(readable(address));
        }
        if (names.isEmpty()) {
            return new CertificateException("its certificate is not for " + asked + ", and names no host");
        }
        String shown = String.join(", ", names.subList(0, Math.min(names.size(), MOST_NAMES_SHOWN)));
        String more = names.size() > MOST_NAMES_SHOWN ? " and others" : "";
        return new CertificateException("its certificate is not for " + asked + ", but for " + shown + more);
    }

    private static String readable(String address) {
        try {
            return "the address "
                    + InetAddress.getByAddress(address.getBytes(ISO_8859_1)).getHostAddress();
        } catch (UnknownHostException wrongLength) {
            return "a malformed address";
        }
    }
}
