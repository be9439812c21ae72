package outbox.budget;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.config.Budget;
import outbox.util.Clock;

/**
 * What has been used of a budget, by a clock that may be wrong. A period starts from nothing only the first time that
 * the clock moves forward into it. What is spent under any other reading counts against the period that the clock
 * returns to.
 *
 * @param periods the last few, the current one first
 * @param recent the bytes spent since the clock last moved into the current period
 * @param behindSince when the clock was first seen in an earlier period that is not in the list; null unless it is
 *     there now
 */
public record Spending(
        boolean monthly,
        List<Period> periods,
        long recent,
        @Nullable Instant behindSince) {
    public record Period(long number, long bytes) {}

    public static final Spending NONE = new Spending(false, List.of(), 0, null);
    private static final int KEPT = 24;

    /** From {@link #text}. What is damaged counts as nothing. */
    public static Spending parse(String text) {
        if (!text.matches("(month|day) \\d{1,18} (none|-?\\d{1,15})( -?\\d{1,7}:\\d{1,18})+")) {
            return NONE;
        }
        String[] words = text.split(" ", -1);
        List<Period> periods = Stream.of(words)
                .skip(3)
                .map(word -> word.split(":", 2))
                .map(pair -> new Period(Long.parseLong(pair[0]), Long.parseLong(pair[1])))
                .toList();
        return new Spending(
                words[0].equals("month"),
                periods,
                Long.parseLong(words[1]),
                words[2].equals("none") ? null : Instant.ofEpochMilli(Long.parseLong(words[2])));
    }

    public String text() {
        StringBuilder text = new StringBuilder((monthly ? "month " : "day ") + recent + " "
                + (behindSince == null ? "none" : behindSince.toEpochMilli()));
        periods.forEach(
                period -> text.append(' ').append(period.number).append(':').append(period.bytes));
        return text.toString();
    }

    /** As it stands now. The other methods take only what this returns. */
    public Spending at(Budget budget, Instant now) {
        long number = budget.period(now);
        if (periods.isEmpty() || monthly != budget.monthly()) {
            return new Spending(budget.monthly(), List.of(new Period(number, 0)), 0, null);
        }
        long current = periods.get(0).number;
        if (number == current) {
            return new Spending(monthly, periods, recent, null);
        }
        for (Period known : periods) {
            if (known.number == number) {
                return entering(number, known.bytes + recent);
            }
        }
        boolean steady = hasRunSteadily(now);
        // A clock that has run on for a whole period is the right one, and the one that was ahead was wrong.
        if (number > current || (steady && !now.isBefore(renewsAt(budget)))) {
            long earliest = budget.period(Clock.EARLIEST);
            boolean wasUnset = current < earliest && number >= earliest;
            return entering(number, wasUnset ? used() : 0);
        }
        return new Spending(monthly, periods, recent, steady ? behindSince : now);
    }

    /** Whether a clock that is behind has gone on from where it was first seen, without another jump. */
    private boolean hasRunSteadily(Instant now) {
        return behindSince != null
                && !now.isBefore(behindSince)
                && now.isBefore(behindSince.plus(length().multipliedBy(2)));
    }

    private Spending entering(long number, long bytes) {
        return first(new Period(number, bytes), 0, null);
    }

    public long used() {
        return periods.get(0).bytes;
    }

    /** Negative for a refund. */
    public Spending plus(long bytes) {
        return first(
                new Period(periods.get(0).number, Math.max(0, used() + bytes)),
                Math.max(0, recent + bytes),
                behindSince);
    }

    public Instant renewsAt(Budget budget) {
        return behindSince != null ? behindSince.plus(length()) : budget.start(periods.get(0).number + 1);
    }

    private Spending first(Period current, long newRecent, @Nullable Instant since) {
        Stream<Period> others = periods.stream().filter(period -> period.number != current.number);
        return new Spending(
                monthly, Stream.concat(Stream.of(current), others).limit(KEPT).toList(), newRecent, since);
    }

    private Duration length() {
        return Duration.ofDays(monthly ? 31 : 1);
    }
}
