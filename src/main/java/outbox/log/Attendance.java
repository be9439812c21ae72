package outbox.log;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.store.Store;
import outbox.store.files.Stamp;
import outbox.util.Clock;

/** Whether anything runs to send what waits. A call that only sends its own operation does not count. */
public final class Attendance {
    private static final Duration TOO_LONG = Duration.ofHours(1);
    private static final Duration REMIND_EVERY = Duration.ofDays(1);

    private final Store store;
    private final Clock clock;
    private final Stamp ran;
    private final Stamp reminded;

    public Attendance(Store store, Clock clock) {
        this.store = store;
        this.clock = clock;
        ran = new Stamp(store.folder(), "outbox.ran");
        reminded = new Stamp(store.folder(), "outbox.reminded");
    }

    public void noteRun() {
        ran.set(clock.now());
    }

    /** Null if nothing has ever run. */
    public @Nullable Instant lastRunAt() {
        return ran.time();
    }

    /**
     * The backlog, if some of it has waited for an hour in which nothing has run; otherwise null. The caller must tell
     * its user, since the answer is then null for a day. Where runs are regular, this does not read the database.
     */
    public @Nullable Backlog takeReminder() {
        Instant now = clock.now();
        if (ran.isWithin(TOO_LONG, now) || reminded.isWithin(REMIND_EVERY, now) || store.hasRunner()) {
            return null;
        }
        Backlog backlog = store.read(transaction -> Backlog.of(transaction, now));
        // The one operation that waits is the caller's own, which it has just repeated.
        if (backlog.count() < 2 || backlog.waited().compareTo(TOO_LONG) < 0) {
            return null;
        }
        reminded.set(now);
        return backlog;
    }
}
