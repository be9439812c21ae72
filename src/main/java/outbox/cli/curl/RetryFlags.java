package outbox.cli.curl;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.cli.args.Arguments;
import outbox.util.Durations;
import outbox.util.Numbers;

/** curl's {@code --retry}, for the downloads that outbox does not keep. */
public final class RetryFlags {
    private static final Set<Integer> PASSING = Set.of(408, 429, 500, 502, 503, 504);
    private static final int REFUSED = 7;
    private static final Set<Integer> PASSING_EXITS = Set.of(5, 6, 28);

    private RetryFlags() {}

    /** How long to wait before another try, after {@code retries} of them and {@code taken}; null to give up. */
    public static @Nullable Duration next(Arguments arguments, Ending ending, int retries, Duration taken) {
        int most = arguments.value(CurlOptions.RETRY, text -> text.equals("0") ? 0 : Numbers.positive(text), 0);
        Duration limit = arguments.value(CurlOptions.RETRY_MAX_TIME, Durations::parse, Duration.ZERO);
        Duration delay = arguments.value(CurlOptions.RETRY_DELAY, Durations::parse, Duration.ZERO);
        boolean passing = PASSING.contains(ending.status())
                || PASSING_EXITS.contains(ending.exit())
                || (ending.exit() == REFUSED && arguments.has(CurlOptions.RETRY_REFUSED))
                || (ending.exit() != 0 && arguments.has(CurlOptions.RETRY_ALL));
        if (!passing || retries >= most || (!limit.isZero() && taken.compareTo(limit) >= 0)) {
            return null;
        }
        return delay.isZero() ? Duration.ofSeconds(Math.min(600, 1L << Math.min(retries, 10))) : delay;
    }
}
