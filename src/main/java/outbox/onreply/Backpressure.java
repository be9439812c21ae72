package outbox.onreply;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.config.OnReply;
import outbox.config.StoreConfig;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.policy.Eligibility;
import outbox.room.Calls;
import outbox.store.tables.Transaction;
import outbox.util.Durations;

/** While room is short, a kind's deliveries go one at a time and wait for its calls, so that each reply finds room. */
record Backpressure(Transaction transaction, StoreConfig config, Instant now) {
    /** A full store must drain, so deliveries wait no longer than this for a command that takes no call. */
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    /** Null if the kind's operations may go. */
    Eligibility.@Nullable Hold holdOn(String kind) {
        String kindOfCalls = OnReply.kindOfCalls(kind);
        if (Calls.haveRoomToGrow(transaction, config, kindOfCalls)) {
            return null;
        }
        Eligibility.Hold forCalls = waitForCalls(transaction.lanes().of(new Lane(kindOfCalls, "")));
        return forCalls != null ? forCalls : waitForAttempt(kind);
    }

    private Eligibility.@Nullable Hold waitForCalls(LaneState calls) {
        // A few small calls would free little, and `send` and `curl`, which make no calls, would only queue.
        if (calls.isEmpty()
                || !Calls.areCrowded(transaction, config, calls.lane().kind())) {
            return null;
        }
        Instant until = lastProgress(calls).plus(PATIENCE);
        if (!until.isAfter(now)) {
            return null;
        }
        String detail = "it waits for the calls in " + calls.lane().kind() + ". If on_reply takes none for "
                + Durations.format(PATIENCE) + ", it goes on, and replies may be lost";
        return new Eligibility.Hold(Eligibility.Cause.ON_REPLY, detail, until, calls.next());
    }

    private Eligibility.@Nullable Hold waitForAttempt(String kind) {
        for (LaneState claimed : transaction.lanes().claimed()) {
            Instant until = requireNonNull(claimed.lease()).deadline().until();
            if (claimed.lane().kind().equals(kind) && until.isAfter(now)) {
                String detail = "it sends one request at a time, so that each reply has room";
                return new Eligibility.Hold(Eligibility.Cause.ON_REPLY, detail, until, claimed.next());
            }
        }
        return null;
    }

    /** When the oldest call was stored, when one was last taken, or when one that has never failed was started. */
    private Instant lastProgress(LaneState calls) {
        String kindOfCalls = calls.lane().kind();
        List<Instant> times = new ArrayList<>();
        transaction.operations().oldestWaiting(kindOfCalls).ifPresent(times::add);
        Instant lastTaken = transaction.kinds().lastDeliveryAt(kindOfCalls);
        if (lastTaken != null) {
            times.add(lastTaken);
        }
        LaneState.Lease lease = calls.lease();
        if (lease != null && calls.trouble() == null) {
            times.add(lease.claimedAt());
        }
        // A clock that was set back must not stretch the wait without end.
        times.removeIf(time -> time.isAfter(now.plus(PATIENCE)));
        return times.isEmpty() ? Instant.EPOCH : Collections.max(times);
    }
}
