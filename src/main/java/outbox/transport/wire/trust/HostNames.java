package outbox.transport.wire.trust;

/** How the host names in certificates compare (RFC 9525, 6.3). */
final class HostNames {
    private HostNames() {}

    /** A wildcard is a whole first label with at least two labels after it, and stands for exactly one label. */
    static boolean covers(String certified, String host) {
        String pattern = lowerCase(certified);
        String name = lowerCase(host);
        boolean wildcard = pattern.startsWith("*.") && pattern.indexOf('.', 2) > 2;
        if (!wildcard) {
            return pattern.equals(name);
        }
        int firstDot = name.indexOf('.');
        return firstDot > 0 && name.substring(firstDot).equals(pattern.substring(1));
    }

    /** Of ASCII only. Unicode's rules would turn the Kelvin sign into a "k". */
    static String lowerCase(String text) {
        char[] letters = text.toCharArray();
        for (int i = 0; i < letters.length; i++) {
            if (letters[i] >= 'A' && letters[i] <= 'Z') {
                letters[i] = Character.toLowerCase(letters[i]);
            }
        }
        return new String(letters);
    }
}
