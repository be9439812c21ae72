package outbox.util;

import java.util.Locale;

/** Numbers of bytes as people write and read them. */
public final class Sizes {
    private Sizes() {}

    public static long parse(String text) {
        long bytes = switch (Numbers.unit(text).toLowerCase(Locale.ROOT)) {
            case "", "b" -> 1;
            case "kb" -> 1000;
            case "mb" -> 1_000_000;
            case "gb" -> 1_000_000_000;
            case "k", "kib" -> 1 << 10;
            case "m", "mib" -> 1 << 20;
            case "g", "gib" -> 1 << 30;
            default -> -1;
        };
        double total = Numbers.amount(text) * (double) bytes;
        if (bytes < 0 || total < 1) {
            throw Failure.data("\"" + text + "\" is not a size; write 800, 500KiB, 20MiB or 1GiB");
        }
        return (long) total;
    }

    public static String format(long bytes) {
        if (bytes < 1 << 10) {
            return bytes + " B";
        }
        int step = 1;
        while (step < 3 && bytes >= 1L << (10 * (step + 1))) {
            step++;
        }
        long tenths = Math.round(bytes * 10.0 / (double) (1L << (10 * step)));
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " " + "KMG".charAt(step - 1) + "iB";
    }
}
