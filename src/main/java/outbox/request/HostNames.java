package outbox.request;

import java.net.IDN;
import java.text.Normalizer;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Host names in other scripts, as the DNS has them. */
final class HostNames {
    /** The JDK follows IDNA2003, which turns these into other letters or drops them, and so names another host. */
    private static final Pattern DEVIATION = Pattern.compile("[\\u00df\\u03c2\\u200c\\u200d]");

    private static final String DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789";

    private HostNames() {}

    /** Throws {@link IllegalArgumentException} for what is no name. */
    static String toAscii(String host) {
        StringJoiner labels = new StringJoiner(".");
        for (String label : Normalizer.normalize(host, Normalizer.Form.NFKC).split("[.\\u3002]", -1)) {
            // Letter by letter, since in a whole word a last sigma would change its form.
            int[] lower = label.codePoints().map(Character::toLowerCase).toArray();
            boolean deviates =
                    DEVIATION.matcher(new String(lower, 0, lower.length)).find();
            labels.add(
                    deviates
                            ? "xn--" + punycode(lower)
                            : IDN.toASCII(label, IDN.ALLOW_UNASSIGNED).toLowerCase(Locale.ROOT));
        }
        return labels.toString();
    }

    /** RFC 3492, section 6.3. */
    private static String punycode(int[] label) {
        StringBuilder out = new StringBuilder();
        IntStream.of(label).filter(letter -> letter < 128).forEach(out::appendCodePoint);
        int basic = out.length();
        out.append(basic > 0 ? "-" : "");
        int handled = basic;
        int previous = 128;
        int bias = 72;
        long delta = 0;
        for (int next : IntStream.of(label)
                .filter(letter -> letter >= 128)
                .distinct()
                .sorted()
                .toArray()) {
            delta += (long) (next - previous) * (handled + 1);
            for (int letter : label) {
                if (letter < next) {
                    delta++;
                } else if (letter == next) {
                    appendNumber(out, delta, bias);
                    bias = adapt(delta / (handled == basic ? 700 : 2), ++handled);
                    delta = 0;
                }
            }
            delta++;
            previous = next + 1;
        }
        return out.toString();
    }

    private static void appendNumber(StringBuilder out, long number, int bias) {
        for (int k = 36; ; k += 36) {
            int threshold = Math.max(1, Math.min(26, k - bias));
            if (number < threshold) {
                out.append(DIGITS.charAt((int) number));
                return;
            }
            out.append(DIGITS.charAt((int) (threshold + (number - threshold) % (36 - threshold))));
            number = (number - threshold) / (36 - threshold);
        }
    }

    private static int adapt(long damped, int count) {
        long delta = damped + damped / count;
        int k = 0;
        for (; delta > 455; k += 36) {
            delta /= 35;
        }
        return (int) (k + 36 * delta / (delta + 38));
    }
}
