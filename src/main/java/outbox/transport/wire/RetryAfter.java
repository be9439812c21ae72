package outbox.transport.wire;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import outbox.util.Durations;
import outbox.util.Numbers;

/** Reads Retry-After: seconds, or any of HTTP's three date forms. */
public final class RetryAfter {
    private static final Duration LONGEST = Duration.ofHours(1);

    private RetryAfter() {}

    /** A date is measured against the reply's own, since our clock may be days wrong. Zero if it is unreadable. */
    public static Duration of(Answer.Reply reply, Instant now) {
        String value = reply.header("retry-after");
        Duration wait = Duration.ZERO;
        if (Numbers.isDigits(value)) {
            wait = value.length() > 9 ? LONGEST : Duration.ofSeconds(Long.parseLong(value));
        } else if (!value.isEmpty()) {
            Instant from = requireNonNullElse(date(reply.header("date"), now), now);
            wait = Duration.between(from, requireNonNullElse(date(value, from), from));
        }
        return wait.isNegative() ? Duration.ZERO : Durations.shorter(wait, LONGEST);
    }

    /**
     * The JDK reads only the first form, and HttpClient's reader refused examples of both the others.
     *
     * @param near picks the century for a two-digit year
     */
    public static @Nullable Instant date(String text, Instant near) {
        String withoutWeekday = text.substring(text.indexOf(' ') + 1).strip().replace("  ", " ");
        DateTimeFormatter forms = new DateTimeFormatterBuilder()
                .appendPattern("[d MMM yyyy HH:mm:ss 'GMT'][MMM d HH:mm:ss yyyy][dd-MMM-")
                .appendValueReduced(
                        ChronoField.YEAR, 2, 2, near.atOffset(ZoneOffset.UTC).getYear() - 50)
                .appendPattern(" HH:mm:ss 'GMT']")
                .toFormatter(Locale.ENGLISH);
        try {
            return LocalDateTime.parse(withoutWeekday, forms).toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            return null;
        }
    }
}
