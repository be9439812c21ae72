package outbox.source;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import outbox.model.Event;
import outbox.store.Store;
import outbox.store.tables.Transaction;
import outbox.util.Clock;

/**
 * Says when a {@link Hold} is a fault. Behind a full queue it is none, since that queue will make room, and an outage,
 * a pause or a budget that holds the queue is told in its own way.
 */
final class HoldWatch {
    /** While operations of the kind wait, one of them may be a slow upload. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    /** Long enough for another look, which finds the room that the last delivery has made. */
    static final Duration SHORT_PATIENCE = Duration.ofSeconds(3);

    /** A disk with less than this has no room to speak of. */
    private static final long LITTLE = 1 << 20;

    /** The uptimes since which a kind has not moved, and since which none of its operations has waited either. */
    private record Stall(Duration since, Duration idleSince) {}

    private final Store store;
    private final Clock clock;
    private final Map<String, Stall> byKind = new HashMap<>();

    /** The kinds of which an operation was delivered or parked. The runner's threads add to these. */
    private final Set<String> movedInRun = ConcurrentHashMap.newKeySet();

    private final Set<String> movedSinceLook = ConcurrentHashMap.newKeySet();

    HoldWatch(Store store, Clock clock) {
        this.store = store;
        this.clock = clock;
    }

    void noteMove(String kind) {
        movedInRun.add(kind);
        movedSinceLook.add(kind);
    }

    boolean hasAnyMovedSinceLook() {
        return !movedSinceLook.isEmpty();
    }

    void noteLook(List<Hold> holds) {
        Duration now = clock.uptime();
        Map<String, Stall> before = new HashMap<>(byKind);
        before.keySet().removeAll(movedSinceLook);
        movedSinceLook.clear();
        byKind.clear();
        for (Hold hold : holds) {
            Stall stall = before.getOrDefault(hold.kind(), new Stall(now, now));
            byKind.put(hold.kind(), hasWaiting(hold) ? new Stall(stall.since(), now) : stall);
        }
    }

    /** For a hold of the last look, while the run goes on. */
    boolean hasLasted(Hold hold) {
        Stall stall = requireNonNull(byKind.get(hold.kind()));
        return clock.hasReached(stall.idleSince().plus(SHORT_PATIENCE))
                || (clock.hasReached(stall.since().plus(PATIENCE)) && !isHeldOnlyByCap(hold));
    }

    /** For a hold of the last look, once the run has sent what it could. A limit or a rate may have ended the run. */
    boolean isStuckAtEnd(Hold hold) {
        if (movedSinceLook.contains(hold.kind())) {
            return false;
        }
        return !hasWaiting(hold) || (!movedInRun.contains(hold.kind()) && !isHeldOnlyByCap(hold));
    }

    /** Its words hold no count and no file's name, since each new wording would be told again. */
    Event.Fault faultOf(Hold hold) {
        return new Event.Fault(hold.source(), hold.kind(), store.read(transaction -> why(transaction, hold)));
    }

    private static String why(Transaction transaction, Hold hold) {
        if (transaction.meta().pauses().stopIntake(hold.kind())) {
            return "it waits there, because intake is paused. `outbox resume` lets it in";
        }
        if (isDiskTooFull(transaction, hold)) {
            return "it waits there, because the store's disk is too full. Free some space:"
                    + " outbox cannot send what it has not stored, even if that is what fills the disk";
        }
        return "it waits there, because the kind or the store is full. Parked operations keep their room"
                + " until you retry or discard them. Or raise max_size or max_pending";
    }

    private boolean isHeldOnlyByCap(Hold hold) {
        return store.read(transaction ->
                !transaction.meta().pauses().stopIntake(hold.kind()) && !isDiskTooFull(transaction, hold));
    }

    private static boolean isDiskTooFull(Transaction transaction, Hold hold) {
        return transaction.space().onDisk() < Math.max(LITTLE, hold.bytes());
    }

    private boolean hasWaiting(Hold hold) {
        return store.read(transaction -> transaction.kinds().counts(hold.kind()).waiting() > 0);
    }
}
