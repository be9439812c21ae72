package outbox.transport;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.apache.hc.client5.http.utils.DateUtils;
import org.jspecify.annotations.Nullable;
import outbox.operation.Units;

/** Reads Retry-After: seconds, or any of HTTP's three date forms. */
final class RetryAfter {
    private static final Duration LONGEST = Duration.ofHours(1);

    private RetryAfter() {}

    /** A date is measured against the reply's own, since our clock may be days wrong. Zero if it is unreadable. */
    static Duration of(String value, String replyDate, Instant now) {
        Duration wait;
        if (Units.isDigits(value)) {
            wait = value.length() > 9 ? LONGEST : Duration.ofSeconds(Long.parseLong(value));
        } else {
            Instant until = date(value);
            wait = until == null ? Duration.ZERO : Duration.between(requireNonNullElse(date(replyDate), now), until);
        }
        return wait.isNegative() ? Duration.ZERO : wait.compareTo(LONGEST) > 0 ? LONGEST : wait;
    }

    /** The library does not take the space that pads a one-digit day in asctime's form. */
    private static @Nullable Instant date(String text) {
        return text.isEmpty() ? null : DateUtils.parseStandardDate(text.replace("  ", " "));
    }
}
