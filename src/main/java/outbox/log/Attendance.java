package outbox.log;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.store.Store;
import outbox.store.files.TimeFile;
import outbox.util.Clock;

/** Whether anything runs to send what waits. A call that only sends its own operation does not count. */
public final class Attendance {
    private static final Duration TOO_LONG = Duration.ofHours(1);
    private static final Duration REMIND_EVERY = Duration.ofDays(1);

    private final Store store;
    private final Clock clock;
    private final TimeFile ran;
    private final TimeFile reminded;
    /** It exists while a resident runner works, so one that a new runner finds was left by a kill. */
    private final TimeFile watching;

    public Attendance(Store store, Clock clock) {
        this.store = store;
        this.clock = clock;
        ran = new TimeFile(store.folder(), "outbox.ran");
        reminded = new TimeFile(store.folder(), "outbox.reminded");
        watching = new TimeFile(store.folder(), "outbox.watching");
    }

    public void noteRun() {
        ran.set(clock.now());
    }

    /**
     * For a run that has just become the runner: logs the kill of the resident runner before it. A run that is not
     * resident, and finds no kill, writes nothing.
     */
    public void noteStart(boolean resident) {
        Instant startedAt = watching.time();
        if (startedAt != null) {
            Instant ranAt = ran.time();
            Instant lastSeenAt = ranAt != null && ranAt.isAfter(startedAt) ? ranAt : startedAt;
            new Log(store, clock).record(new Event.Killed(lastSeenAt));
            watching.clear();
        }
        if (resident) {
            watching.set(clock.now());
        }
    }

    /** For a resident runner that ends of its own accord, while it is still the runner. */
    public void noteStop() {
        watching.clear();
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
