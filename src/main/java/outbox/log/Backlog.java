package outbox.log;

import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import outbox.store.tables.Transaction;

/** How much waits, and for how long the oldest has. */
public record Backlog(long count, Duration waited) {
    static Backlog of(Transaction transaction, Instant now) {
        Duration longest = Duration.ZERO;
        for (String kind : transaction.kinds().names()) {
            Duration waited = waited(transaction, kind, now);
            if (waited.compareTo(longest) > 0) {
                longest = waited;
            }
        }
        return new Backlog(transaction.kinds().waiting(Set.of()), longest);
    }

    /** Zero if nothing waits. */
    static Duration waited(Transaction transaction, String kind, Instant now) {
        Instant since = transaction.operations().oldestWaiting(kind).orElse(now);
        return since.isAfter(now) ? Duration.ZERO : Duration.between(since, now);
    }
}
