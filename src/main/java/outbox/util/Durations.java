package outbox.util;

import java.time.Duration;

/** Lengths of time as people write and read them. */
public final class Durations {
    private static final Duration LONGEST = Duration.ofDays(36_500);

    private Durations() {}

    public static Duration parse(String text) {
        long millis = switch (Numbers.unit(text)) {
            case "ms" -> 1;
            case "", "s" -> 1000;
            case "m" -> 60_000;
            case "h" -> 3_600_000;
            case "d" -> 86_400_000;
            default -> -1;
        };
        double total = Numbers.amount(text) * (double) millis;
        if (millis < 0 || total < 0 || total > LONGEST.toMillis()) {
            throw Failure.data("\"" + text + "\" is not a duration; write 250ms, 30s, 5m, 2h or 7d, up to 100 years");
        }
        return Duration.ofMillis(Math.round(total));
    }

    public static Duration parsePositive(String text) {
        Duration duration = parse(text);
        if (duration.isZero()) {
            throw Failure.data("the duration must be 1ms or longer");
        }
        return duration;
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

    /** In the largest unit that loses nothing. */
    public static String exact(Duration duration) {
        String rounded = format(duration);
        if (parse(rounded).equals(duration)) {
            return rounded;
        }
        return duration.toMillisPart() == 0 ? duration.toSeconds() + "s" : duration.toMillis() + "ms";
    }

    public static Duration shorter(Duration a, Duration b) {
        return a.compareTo(b) < 0 ? a : b;
    }

    public static Duration longer(Duration a, Duration b) {
        return a.compareTo(b) > 0 ? a : b;
    }
}
