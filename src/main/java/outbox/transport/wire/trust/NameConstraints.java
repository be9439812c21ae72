package outbox.transport.wire.trust;

import java.security.cert.CertificateParsingException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names that an authority may vouch for (RFC 5280, 4.2.1.10). The JDK's own check takes the common name of an
 * intermediate, such as "Issuing", for a host.
 */
record NameConstraints(List<Der> permitted, List<Der> excluded) {
    static final int PERMITTED = 0xa0;
    static final int EXCLUDED = 0xa1;

    private static final Pattern LIKE_A_HOST = Pattern.compile("[\\w*-]+(\\.[\\w-]+)+\\.?");
    private static final Pattern URI_HOST = Pattern.compile("[^:]+://([\\w.-]+)(:\\d*)?(/[^:]*)?");

    /** A name that cannot be compared is neither permitted nor safe from being excluded. */
    private enum Place {
        INSIDE,
        OUTSIDE,
        UNKNOWN;

        static Place insideIf(boolean inside) {
            return inside ? INSIDE : OUTSIDE;
        }
    }

    static NameConstraints of(Der extension) throws CertificateParsingException {
        List<Der> permitted = new ArrayList<>();
        List<Der> excluded = new ArrayList<>();
        for (Der subtrees : extension.parts()) {
            switch (subtrees.tag()) {
                case PERMITTED -> permitted.addAll(bases(subtrees));
                case EXCLUDED -> excluded.addAll(bases(subtrees));
                default -> throw Der.malformed();
            }
        }
        return new NameConstraints(permitted, excluded);
    }

    boolean allowAuthority(Certificate authority) throws CertificateParsingException {
        return allowAll(namesOf(authority));
    }

    /** A server's common name counts too, if it stands in for a host's name or could be taken for one. */
    boolean allowServer(Certificate server) throws CertificateParsingException {
        List<Der> names = namesOf(server);
        if (server.alternativeNames(GeneralName.HOST).isEmpty()) {
            for (String name : server.subject.commonNames()) {
                if (server.hostNames().contains(name)
                        || LIKE_A_HOST.matcher(name).matches()) {
                    names.add(new Der(GeneralName.HOST, name));
                }
            }
        }
        return allowAll(names);
    }

    /** A subtree with a minimum or a maximum, which the RFC forbids, counts as malformed. */
    private static List<Der> bases(Der subtrees) throws CertificateParsingException {
        List<Der> bases = new ArrayList<>();
        for (Der subtree : subtrees.parts()) {
            bases.add(GeneralName.checked(subtree.expect(Der.SEQUENCE).inner()));
        }
        return bases;
    }

    private static List<Der> namesOf(Certificate certificate) {
        List<Der> names = new ArrayList<>(certificate.alternativeNames);
        if (!certificate.subject.isEmpty()) {
            names.add(Der.wrapping(
                    GeneralName.DIRECTORY,
                    certificate.x509.getSubjectX500Principal().getEncoded()));
        }
        for (String address : certificate.subject.emailAddresses()) {
            names.add(new Der(GeneralName.EMAIL, address));
        }
        return names;
    }

    private boolean allowAll(List<Der> names) throws CertificateParsingException {
        for (Der name : names) {
            if (!isPermitted(name) || isExcluded(name)) {
                return false;
            }
        }
        return true;
    }

    /** A form of name that no subtree speaks of is not limited. */
    private boolean isPermitted(Der name) throws CertificateParsingException {
        List<Der> bases = concerning(name, permitted);
        for (Der base : bases) {
            if (place(name, base) == Place.INSIDE) {
                return true;
            }
        }
        return bases.isEmpty();
    }

    private boolean isExcluded(Der name) throws CertificateParsingException {
        for (Der base : concerning(name, excluded)) {
            boolean reachedByWildcard =
                    name.tag() == GeneralName.HOST && HostNames.covers(name.content(), base.content());
            if (reachedByWildcard || place(name, base) != Place.OUTSIDE) {
                return true;
            }
        }
        return false;
    }

    private static List<Der> concerning(Der name, List<Der> bases) {
        List<Der> found = new ArrayList<>();
        for (Der base : bases) {
            // A mailbox that is not ASCII is written as an "other" name.
            boolean mayBeMailbox = name.tag() == GeneralName.OTHER && base.tag() == GeneralName.EMAIL;
            if (base.tag() == name.tag() || mayBeMailbox) {
                found.add(base);
            }
        }
        return found;
    }

    private static Place place(Der name, Der base) throws CertificateParsingException {
        return switch (name.tag()) {
            case GeneralName.HOST -> Place.insideIf(isInDomain(name.content(), base.content()));
            case GeneralName.ADDRESS -> placeOfAddress(name.content(), base.content());
            case GeneralName.EMAIL -> placeOfMailbox(name.content(), base.content());
            case GeneralName.URI -> placeOfUri(name.content(), base.content());
            case GeneralName.DIRECTORY ->
                Place.insideIf(DistinguishedName.of(name.inner()).startsWith(DistinguishedName.of(base.inner())));
            default -> Place.UNKNOWN;
        };
    }

    private static boolean isInDomain(String host, String domain) {
        return domain.isEmpty() || isAt(host, domain) || isAt(host, "." + domain);
    }

    /** A base with a leading dot means every host below it, and any other base means that very host. */
    private static boolean isAt(String host, String base) {
        String name = HostNames.lowerCase(host);
        String wanted = HostNames.lowerCase(base);
        return wanted.startsWith(".") ? name.endsWith(wanted) : name.equals(wanted);
    }

    /** The base is a network's address, followed by its mask. */
    private static Place placeOfAddress(String address, String base) {
        int length = address.length();
        if ((length != 4 && length != 16) || (base.length() != 8 && base.length() != 32)) {
            return Place.UNKNOWN;
        }
        if (base.length() != 2 * length) {
            return Place.OUTSIDE;
        }
        for (int i = 0; i < length; i++) {
            int mask = base.charAt(length + i);
            if ((address.charAt(i) & mask) != (base.charAt(i) & mask)) {
                return Place.OUTSIDE;
            }
        }
        return Place.INSIDE;
    }

    private static Place placeOfMailbox(String mailbox, String base) {
        int host = mailbox.lastIndexOf('@') + 1;
        if (host == 0) {
            return Place.UNKNOWN;
        }
        int baseHost = base.lastIndexOf('@') + 1;
        boolean namesAUser = baseHost > 1;
        if (namesAUser && !mailbox.substring(0, host).equals(base.substring(0, baseHost))) {
            return Place.OUTSIDE;
        }
        return Place.insideIf(isAt(mailbox.substring(host), base.substring(baseHost)));
    }

    private static Place placeOfUri(String uri, String base) {
        Matcher parts = URI_HOST.matcher(uri);
        return parts.matches() ? Place.insideIf(isAt(parts.group(1), base)) : Place.UNKNOWN;
    }
}
