package outbox.spool;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.model.Event;
import outbox.util.Clock;
import outbox.util.Failure;

/** The files of one spool that are known and not yet taken. Each is waiting for its time, or ready. */
final class Backlog {
    /** How many waiting files are looked at before their time in one scan, in case they were touched or removed. */
    private static final int PEEKS_PER_SCAN = 50;

    private static final long SOONEST_RETRY = 500;
    private static final Duration CHEAP_RETRY = Duration.ofSeconds(2);

    /** Each file that is held back adds this to the wait of all, so that thousands cost no more than a few. */
    private static final long RETRY_PER_FILE = 100;

    private final Settling settling;
    private final Clock clock;
    private final Deque<Candidate> waiting = new ArrayDeque<>();
    private final Queue<Candidate> ready = new PriorityQueue<>(Candidate.OLDEST_FIRST);
    private final Map<Candidate, String> troubles = new LinkedHashMap<>();
    private final Set<Candidate> beingWritten = new HashSet<>();

    private long earliestDue = Long.MAX_VALUE;
    private long glanceEndsAt = Long.MIN_VALUE;

    Backlog(Settling settling, Clock clock) {
        this.settling = settling;
        this.clock = clock;
    }

    static String unreadable(Exception e) {
        return "cannot be read, so it stays in its place: " + Failure.cause(e);
    }

    void add(Candidate file, FileState state) {
        long watch = watchFor(state);
        await(file, watch);
        if (watch <= Settling.GLANCE) {
            glanceEndsAt = Math.max(glanceEndsAt, file.due);
        }
    }

    /** The uptime at which the files that seemed settled when they were found have been watched for long enough. */
    long glanceEndsAt() {
        return glanceEndsAt;
    }

    /** A change to a file does not show in its folder's time. */
    void peekAtSome() {
        for (int left = Math.min(PEEKS_PER_SCAN, waiting.size()); left > 0; left--) {
            Candidate file = waiting.remove();
            if (review(file) != Review.GONE) {
                waiting.add(file);
            }
        }
    }

    /** The oldest file smaller than {@code size} that has settled and is still as it was; null if there is none. */
    @Nullable
    Candidate next(long size) {
        for (Candidate file = takeReady(size); file != null; file = takeReady(size)) {
            Review review = review(file);
            if (review == Review.SAME) {
                file.hasSettled = true;
                return file;
            }
            if (review == Review.CHANGED) {
                waiting.add(file);
            }
        }
        return null;
    }

    private @Nullable Candidate takeReady(long smallerThan) {
        Candidate oldest = ready.peek();
        if (oldest == null || oldest.size < smallerThan) {
            return ready.poll();
        }
        Optional<Candidate> small =
                ready.stream().filter(file -> file.size < smallerThan).min(Candidate.OLDEST_FIRST);
        small.ifPresent(ready::remove);
        return small.orElse(null);
    }

    /** A scan finds files in any order, so none is promoted until the last that it found has had its glance. */
    void promoteDue() {
        long now = uptime();
        if (now < earliestDue || now < glanceEndsAt) {
            return;
        }
        earliestDue = Long.MAX_VALUE;
        for (int left = waiting.size(); left > 0; left--) {
            Candidate file = waiting.remove();
            if (file.due <= now) {
                ready.add(file);
            } else {
                earliestDue = Math.min(earliestDue, file.due);
                waiting.add(file);
            }
        }
    }

    boolean hasReady() {
        return !ready.isEmpty();
    }

    /** For a file from {@link #next} that keeps its turn. */
    void putBack(Candidate file) {
        ready.add(file);
    }

    /** For a file from {@link #next} that has a writer. */
    void awaitWriter(Candidate file) {
        beingWritten.add(file);
        await(file, Math.max(SOONEST_RETRY, beingWritten.size() * RETRY_PER_FILE));
    }

    /** For a file from {@link #next} that cannot be taken as things are. It is tried again now and then. */
    void setAside(Candidate file, String why) {
        troubles.put(file, why.intern());
        await(file, Math.max(CHEAP_RETRY.toMillis(), troubles.size() * RETRY_PER_FILE));
    }

    /** For a file from {@link #next} that changed after all. */
    void watchAgain(Candidate file) {
        await(file, Math.max(SOONEST_RETRY, settling.settle()));
    }

    void remove(Candidate file) {
        file.isForgotten = true;
        // Another file may have its name already, and was skipped if the folder was listed meanwhile.
        file.folder.listAgain();
        troubles.remove(file);
        beingWritten.remove(file);
    }

    Stream<Event.Fault> faults(String kind) {
        return troubles.entrySet().stream()
                .map(trouble -> new Event.Fault(trouble.getKey().path().toString(), kind, trouble.getValue()));
    }

    private enum Review {
        SAME,
        CHANGED,
        GONE
    }

    private Review review(Candidate file) {
        FileState state = file.isForgotten ? null : stateOf(file);
        if (state == null || !state.isFile()) {
            remove(file);
            return Review.GONE;
        }
        if (file.isStill(state)) {
            return Review.SAME;
        }
        // A file whose time alone was set is judged by that time. Any other change may be a copy that hides its time.
        boolean wasOnlyDated = state.size() == file.size && state.modified() < file.modified;
        file.see(state);
        setDue(file, wasOnlyDated ? watchFor(state) : settling.settle());
        return Review.CHANGED;
    }

    private long watchFor(FileState state) {
        return settling.watchFor(
                state.modified() / 1000, state.changed() / 1000, clock.now().toEpochMilli());
    }

    private void await(Candidate file, long millis) {
        setDue(file, millis);
        waiting.add(file);
    }

    private void setDue(Candidate file, long millis) {
        file.due = uptime() + millis;
        earliestDue = Math.min(earliestDue, file.due);
    }

    private long uptime() {
        return clock.uptime().toMillis();
    }

    /** Null if it cannot be seen. The next listing of its folder says why. */
    private static @Nullable FileState stateOf(Candidate file) {
        try {
            return FileState.of(file.path());
        } catch (IOException e) {
            return null;
        }
    }
}
