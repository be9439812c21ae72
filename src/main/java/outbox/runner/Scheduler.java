package outbox.runner;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.LaneState;

/**
 * Chooses the next lane: by priority, then among destinations in turn, then among a destination's lanes in turn. It
 * looks only at destinations that may have work, and what it remembers of them can always be found again.
 */
final class Scheduler {
    private final Plan plan;
    private final Flushes flushes;

    /** Null unless the run is for one operation. */
    private final @Nullable CallLanes callLanes;

    /** The destinations that may have work, by priority, each level in its turn. */
    private final NavigableMap<Integer, Set<Destination>> candidates = new TreeMap<>(Comparator.reverseOrder());

    /** Those that a feature holds. The end of any attempt may change that, as when it cost less than was reserved. */
    private final Set<Destination> held = new LinkedHashSet<>();

    /** Those whose batch is not full. An arrival for any destination of the kind may change that. */
    private final Set<Destination> filling = new LinkedHashSet<>();

    private final Set<String> warmKinds = new HashSet<>();
    private Timers timers = new Timers();

    Scheduler(Plan plan, Flushes flushes) {
        this.plan = plan;
        this.flushes = flushes;
        callLanes = plan.target() == null ? null : new CallLanes(plan.target(), requireNonNull(plan.maxTime()));
    }

    /** When something that it passed over becomes due; null if nothing will. */
    @Nullable
    Instant wakeAt() {
        Instant opensAt = callLanes == null ? null : callLanes.opensAt();
        return opensAt != null ? opensAt : timers.next();
    }

    /** True once for each kind. */
    boolean isFirstOf(String kind) {
        return warmKinds.add(kind);
    }

    /** Lets the batches that are still filling go. At shutdown nothing but batches goes. */
    void releaseBatches(StepContext step, boolean shuttingDown) {
        flushes.releaseAll(step.transaction().meta().lastId(), shuttingDown);
    }

    /** Looks at every destination. Those that are still candidates keep their place in the rotation. */
    void rescan(StepContext step) {
        timers = new Timers();
        candidates.forEach((priority, level) ->
                level.removeIf(known -> step.config().of(known.kind()).priority() != priority));
        consider(step, step.transaction().lanes().destinations());
    }

    void attemptEnded(StepContext step, Destination destination) {
        consider(step, List.copyOf(held));
        consider(step, List.of(destination));
    }

    /** These destinations may have work now. */
    void consider(StepContext step, Collection<Destination> destinations) {
        if (destinations.isEmpty()) {
            return;
        }
        for (Destination destination : destinations) {
            addCandidate(step, destination);
        }
        for (Destination destination : List.copyOf(filling)) {
            addCandidate(step, destination);
        }
    }

    /** A single pass that began at {@code passBegan} waits for no backoff; null for a run that does. */
    @Nullable
    LaneState next(StepContext step, @Nullable Instant passBegan, Collection<Claim> inFlight) {
        if (callLanes != null) {
            return firstOf(step, callLanes.toServe(step, inFlight), passBegan, inFlight);
        }
        consider(step, timers.due(step.now()));
        for (Set<Destination> level :
                candidates.headMap(highestPriority(inFlight), true).values()) {
            while (!level.isEmpty()) {
                Destination destination = level.iterator().next();
                level.remove(destination);
                LaneState lane = nextOf(step, destination, passBegan, inFlight);
                if (lane != null) {
                    // It may have more, and goes to the back of its level.
                    level.add(destination);
                    return lane;
                }
            }
        }
        return null;
    }

    private @Nullable LaneState firstOf(
            StepContext step, List<LaneState> lanes, @Nullable Instant passBegan, Collection<Claim> inFlight) {
        timers = new Timers();
        for (LaneState lane : lanes) {
            LaneChoice choice = new LaneChoice(step, plan, lane.destination(), passBegan, inFlight);
            choice.offer(List.of(lane));
            if (choice.chosen() != null) {
                return choice.chosen();
            }
            timers.set(lane.destination(), choice.wakeAt());
        }
        return null;
    }

    /** If no lane of the destination may go, it notes what could change that. */
    private @Nullable LaneState nextOf(
            StepContext step, Destination destination, @Nullable Instant passBegan, Collection<Claim> inFlight) {
        Flushes.Release release = flushes.of(step, destination.kind());
        LaneChoice choice = new LaneChoice(step, plan, destination, passBegan, inFlight);
        choice.offer(step.transaction().lanes().fronts(destination, release.lastId()));
        if (choice.held() != null) {
            choice.offer(step.transaction().features().insteadOf(choice.held(), release.lastId()));
        }
        if (choice.chosen() != null) {
            return choice.chosen();
        }
        timers.set(destination, Deadline.sooner(choice.wakeAt(), release.nextAt()));
        if (choice.held() != null) {
            held.add(destination);
        }
        if (release.nextAt() != null) {
            filling.add(destination);
        }
        return null;
    }

    private void addCandidate(StepContext step, Destination destination) {
        timers.set(destination, null);
        held.remove(destination);
        filling.remove(destination);
        if (plan.covers(destination.kind())) {
            int priority = step.config().of(destination.kind()).priority();
            candidates.computeIfAbsent(priority, any -> new LinkedHashSet<>()).add(destination);
        }
    }

    /** Nothing of a lower priority starts while such a request is in flight. */
    private static int highestPriority(Collection<Claim> inFlight) {
        int highest = Integer.MIN_VALUE;
        for (Claim claim : inFlight) {
            if (claim.isRequest()) {
                highest = Math.max(highest, claim.config().priority());
            }
        }
        return highest;
    }
}
