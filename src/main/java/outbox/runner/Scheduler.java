package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Destination;
import outbox.model.Operation;
import outbox.policy.DestinationHealth;
import outbox.store.Lanes;
import outbox.store.StoreMeta;
import outbox.store.Transaction;

/**
 * Chooses the next lane: by priority, then among destinations in turn, then among a destination's lanes in turn. It
 * remembers only which destinations may have work, so its memory does not grow with the backlog.
 */
final class Scheduler {
    record Choice(long headId, DestinationHealth trouble) {}

    /** A single pass keeps to a rate rather than stop, if the next request is at most this far off. */
    private static final Duration LONGEST_PACE = Duration.ofSeconds(1);

    private final Plan plan;
    private final Flushes flushes;
    private final NavigableMap<Integer, Set<Destination>> candidates = new TreeMap<>(Comparator.reverseOrder());
    private StoreMeta.Pauses pauses = new StoreMeta.Pauses(Map.of());
    private @Nullable Instant wakeAt;
    private boolean patient;
    private boolean onlyBatches;

    Scheduler(Plan plan, Flushes flushes) {
        this.plan = plan;
        this.flushes = flushes;
        patient = plan.mode() != Plan.Mode.ONCE;
    }

    /** When something that it passed over becomes due; null if nothing will. */
    @Nullable
    Instant wakeAt() {
        return wakeAt;
    }

    /** Whether it waits for backoffs to end. */
    boolean isPatient() {
        return patient;
    }

    /** From now on, only what was waiting for its batch to fill. */
    void windDown() {
        patient = false;
        onlyBatches = true;
    }

    /** After a change of config, when the priorities may differ. */
    void forget() {
        candidates.clear();
    }

    /** Those that are already candidates keep their place in the rotation. */
    void rescan(StepContext turn) {
        wakeAt = null;
        pauses = turn.transaction.switches().pauses();
        for (Destination destination : turn.transaction.lanes().destinations()) {
            consider(turn, destination);
        }
    }

    void consider(StepContext turn, Destination destination) {
        candidates
                .computeIfAbsent(turn.config.of(destination.kind()).priority(), any -> new LinkedHashSet<>())
                .add(destination);
    }

    void wakeBy(Instant time) {
        if (wakeAt == null || time.isBefore(wakeAt)) {
            wakeAt = time;
        }
    }

    /** @param horizon waits that end after this are not over */
    @Nullable
    Choice next(StepContext turn, Instant horizon, Collection<Claim> inFlight) {
        int busiest = Integer.MIN_VALUE;
        for (Claim claim : inFlight) {
            busiest = Math.max(busiest, claim.settings.priority());
        }
        for (Set<Destination> level : candidates.headMap(busiest, true).values()) {
            for (Iterator<Destination> each = level.iterator(); each.hasNext(); ) {
                Destination destination = each.next();
                Choice choice = choose(turn, destination, horizon, inFlight);
                each.remove();
                if (choice != null) {
                    level.add(destination);
                    return choice;
                }
            }
        }
        return null;
    }

    private @Nullable Choice choose(
            StepContext turn, Destination destination, Instant horizon, Collection<Claim> inFlight) {
        Transaction transaction = turn.transaction;
        String kind = destination.kind();
        KindConfig settings = turn.config.of(kind);
        KindConfig.Batching batching = settings.batching();
        if (!plan.covers(kind)
                || pauses.stopSending(kind)
                || Blocker.lacksAddress(destination, settings)
                || (onlyBatches && batching == null)) {
            return null;
        }

        long lastId = plan.mode() == Plan.Mode.WATCH && batching != null
                ? flushes.lastReleased(transaction, kind, batching, left -> wakeBy(turn.now.plus(left)))
                : Long.MAX_VALUE;
        Lanes.Position lane = dueLane(transaction, destination, horizon, settings.strict(), lastId);
        if (lane == null) {
            if (patient) {
                transaction
                        .lanes()
                        .nextAfter(destination, horizon, settings.strict())
                        .ifPresent(next -> wakeBy(next.dueAt()));
            }
            return null;
        }
        DestinationHealth trouble = transaction.destinations().trouble(destination);
        if (trouble.dueAt().isAfter(horizon)) {
            if (patient) {
                wakeBy(trouble.dueAt());
            }
            return null;
        }
        if (trouble.failures() > 0
                && inFlight.stream()
                        .anyMatch(claim -> claim.operation.destination().equals(destination))) {
            return null;
        }
        Instant paced = settings.gap().isZero()
                ? turn.now
                : transaction.kinds().of(kind).rate().until();
        if (paced.isAfter(turn.now)) {
            if (patient || settings.gap().compareTo(LONGEST_PACE) <= 0) {
                wakeBy(paced);
            }
            return null;
        }
        return new Choice(lane.head(), trouble);
    }

    private Lanes.@Nullable Position dueLane(
            Transaction transaction, Destination destination, Instant horizon, boolean strict, long lastId) {
        Operation target = plan.target();
        if (target == null) {
            return transaction
                    .lanes()
                    .next(destination, horizon, strict, lastId)
                    .orElse(null);
        }
        return transaction
                .lanes()
                .of(target.lane())
                .filter(lane -> lane.origin().equals(destination.origin())
                        && lane.head() <= target.id()
                        && !lane.claimed()
                        && !lane.dueAt().isAfter(horizon)
                        && !(strict && lane.behind()))
                .orElse(null);
    }
}
