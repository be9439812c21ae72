package outbox.util;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Durations, sizes and counts as people write and read them. */
public final class Units {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Units() {}

    public static Duration duration(String text) {
        long millis = switch (unit(text)) {
            case "ms" -> 1;
            case "", "s" -> 1000;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            case "d" -> 86_400_000;
            default -> -1;
        };
        double total = amount(text) * (double) millis;
        if (millis < 0 || total < 0 || total > LONGEST.toMillis()) {
            throw Failure.data("\"" + text + "\" is not a duration; write 250ms, 30s, 5m, 2h or 7d, up to 100 years");
        }
        return Duration.ofMillis(Math.round(total));
    }

    public static Duration positiveDuration(String text) {
        Duration duration = duration(text);
        if (duration.isZero()) {
            throw Failure.data("the duration must be 1ms or longer");
        }
        return duration;
    }

    public static long size(String text) {
        long bytes = switch (unit(text).toLowerCase(Locale.ROOT)) {
            case "", "b" -> 1;
            case "kb" -> 1000;
            case "mb" -> 1_000_000;
            case "gb" -> 1_000_000_000;
            case "k", "kib" -> 1 << 10;
            case "m", "mib" -> 1 << 20;
            case "g", "gib" -> 1 << 30;
            default -> -1;
        };
        double total = amount(text) * (double) bytes;
        if (bytes < 0 || total < 1) {
            throw Failure.data("\"" + text + "\" is not a size; write 800, 500KiB, 20MiB or 1GiB");
        }
        return (long) total;
    }

    public static int positive(String text) {
        if (!isDigits(text) || text.length() > 9 || Integer.parseInt(text) < 1) {
            throw Failure.data("\"" + text + "\" is not a whole number from 1 to 999999999");
        }
        return Integer.parseInt(text);
    }

    public static boolean isDigits(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) < '0' || text.charAt(i) > '9') {
                return false;
            }
        }
        return !text.isEmpty();
    }

    /** In the one unit that reads best, rounded down. */
    public static String format(Duration duration) {
        long millis = Math.max(0, duration.toMillis());
        if (millis > 0 && millis < 1000) {
            return millis + "ms";
        }
        long seconds = millis / 1000;
        if (seconds < 120) {
            return seconds + "s";
        }
        if (seconds < 7200) {
            return seconds / 60 + "m";
        }
        return seconds < 172_800 ? seconds / 3600 + "h" : seconds / 86_400 + "d";
    }

    /** RFC 3339, in UTC. */
    public static String format(Instant time) {
        return time.toString();
    }

    public static String formatSize(long bytes) {
        if (bytes < 1 << 10) {
            return bytes + " B";
        }
        int step = bytes < 1 << 20 ? 1 : bytes < 1 << 30 ? 2 : 3;
        long tenths = Math.round(bytes * 10.0 / (double) (1L << (10 * step)));
        return tenths / 10 + (tenths % 10 == 0 ? "" : "." + tenths % 10) + " " + "KMG".charAt(step - 1) + "iB";
    }

    /** "1 operation", "2 operations". */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    private static String unit(String text) {
        return text.substring(numberEnd(text)).strip();
    }

    /** The leading number, or -1 where there is none. */
    private static double amount(String text) {
        try {
            return Double.parseDouble(text.substring(0, numberEnd(text)));
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    private static int numberEnd(String text) {
        int end = 0;
        while (end < text.length() && "0123456789.".indexOf(text.charAt(end)) >= 0) {
            end++;
        }
        return end;
    }
}
