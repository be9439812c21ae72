package outbox.util;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;

/** Dates and times as people write them. One without a zone is local. */
public final class Times {
    private Times() {}

    /** For a date, its first moment. */
    public static Instant first(String text) {
        try {
            TemporalAccessor time = new DateTimeFormatterBuilder()
                    .parseCaseInsensitive()
                    .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
                    .appendPattern("[XXX][XX]")
                    .toFormatter(Locale.ROOT)
                    .withResolverStyle(ResolverStyle.STRICT)
                    .withZone(ZoneId.systemDefault())
                    .parse(isDate(text) ? text + "T00:00" : text.replaceFirst(" ", "T"));
            return Instant.ofEpochMilli(Instant.from(time).toEpochMilli());
        } catch (DateTimeException | ArithmeticException e) {
            throw Failure.data("\"" + text
                    + "\" is not a date or a time; write 2026-03-02, 2026-03-02T09:30 or 2026-03-02T09:30:00Z");
        }
    }

    /** For a date, its last moment. */
    public static Instant last(String text) {
        return first(isDate(text) ? text + "T23:59:59.999" : text);
    }

    private static boolean isDate(String text) {
        return text.matches("\\d{4}-\\d\\d-\\d\\d");
    }
}
