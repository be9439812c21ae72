package outbox.cli.curl;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads a cookie's Expires as loosely as curl does: a day, a month's name, a year and a time, in any order, in UTC. */
final class CookieDate {
    private static final List<String> MONTHS =
            List.of("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");

    private CookieDate() {}

    static Optional<Instant> parse(String text) {
        int day = 0;
        int month = 0;
        int year = 0;
        String time = "00:00";
        for (String word : text.toLowerCase(Locale.ROOT).split("[^a-z\\d:]+", -1)) {
            if (word.contains(":")) {
                time = word;
            } else if (MONTHS.contains(word)) {
                month = MONTHS.indexOf(word) + 1;
            } else if (day == 0 && word.matches("\\d\\d?")) {
                day = Integer.parseInt(word);
            } else if (year == 0 && word.matches("\\d{4}")) {
                year = Integer.parseInt(word);
            } else if (year == 0 && word.matches("\\d\\d")) {
                year = Integer.parseInt(word) + (Integer.parseInt(word) < 70 ? 2000 : 1900);
            }
        }
        try {
            return year == 0
                    ? Optional.empty()
                    : Optional.of(LocalDate.of(year, month, day)
                            .atTime(LocalTime.parse(time))
                            .toInstant(ZoneOffset.UTC));
        } catch (DateTimeException none) {
            return Optional.empty();
        }
    }
}
