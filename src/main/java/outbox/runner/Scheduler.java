package outbox.runner;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.policy.DestinationHealth;
import outbox.policy.Eligibility;
import outbox.util.Durations;

/**
 * Chooses the next lane: by priority, then among destinations in turn, then among a destination's lanes in turn. It
 * looks only at destinations that may have work, and what it remembers of them can always be found again.
 */
final class Scheduler {
    /** A single pass keeps to a rate rather than stop, if the next request is at most this far off. */
    private static final Duration LONGEST_PACE = Duration.ofSeconds(1);

    /** A run for one operation leaves other lanes alone for this long, so that it is as quick as its own server. */
    private static final Duration SELFISH = Duration.ofSeconds(5);

    /** Or this long, once newer operations have come, for which someone may be waiting. */
    private static final Duration SELFISH_IN_COMPANY = Duration.ofSeconds(1);

    /** It starts no other lane's request this near its end, which would cut that short. */
    private static final Duration LAST_CALL = Duration.ofSeconds(5);

    private final Plan plan;
    private final Flushes flushes;
    private final NavigableMap<Integer, Set<Destination>> candidates = new TreeMap<>(Comparator.reverseOrder());

    /** Passed over for a batch that is not full or a budget that is, which an arrival or a refund may change. */
    private final Set<Destination> passedOver = new LinkedHashSet<>();

    private final Set<String> warmKinds = new HashSet<>();
    private Timers timers = new Timers();
    private @Nullable Instant began;
    private @Nullable Instant opensAt;
    private boolean servesOthers;

    Scheduler(Plan plan, Flushes flushes) {
        this.plan = plan;
        this.flushes = flushes;
    }

    /** When something that it passed over becomes due; null if nothing will. */
    @Nullable
    Instant wakeAt() {
        return opensAt != null ? opensAt : timers.next();
    }

    /** True once for each kind. */
    boolean isFirstOf(String kind) {
        return warmKinds.add(kind);
    }

    /** Looks at every destination. Those that are still candidates keep their place in the rotation. */
    void rescan(StepContext step) {
        timers = new Timers();
        candidates.forEach((priority, level) ->
                level.removeIf(known -> step.config().of(known.kind()).priority() != priority));
        consider(step, step.transaction().lanes().destinations());
    }

    void considerArrivals(StepContext step, long afterId) {
        consider(step, step.transaction().operations().destinationsAfter(afterId));
        reconsider(step);
    }

    void reconsider(StepContext step) {
        consider(step, List.copyOf(passedOver));
    }

    void consider(StepContext step, Collection<Destination> destinations) {
        for (Destination destination : destinations) {
            timers.set(destination, null);
            passedOver.remove(destination);
            if (plan.covers(destination.kind())) {
                candidates
                        .computeIfAbsent(step.config().of(destination.kind()).priority(), any -> new LinkedHashSet<>())
                        .add(destination);
            }
        }
    }

    /** A single pass that began at {@code passBegan} waits for no backoff; null for a run that does. */
    @Nullable
    LaneState next(StepContext step, @Nullable Instant passBegan, Collection<Claim> inFlight) {
        Operation target = plan.target();
        if (target != null && !servesOthers(step, target, inFlight)) {
            LaneState lane = step.transaction().lanes().of(target.lane());
            boolean waits = lane.head() > 0 && lane.next() <= target.id();
            timers = new Timers();
            return waits ? choose(step, lane.destination(), any -> List.of(lane), passBegan, inFlight) : null;
        }
        consider(step, step.transaction().lanes().takeChanged());
        consider(step, timers.due(step.now()));
        int busiest = Integer.MIN_VALUE;
        for (Claim claim : inFlight) {
            busiest = Math.max(busiest, claim.config().priority());
        }
        for (Set<Destination> level : candidates.headMap(busiest, true).values()) {
            for (Iterator<Destination> each = level.iterator(); each.hasNext(); ) {
                Destination destination = each.next();
                LaneState lane = choose(
                        step,
                        destination,
                        lastId -> step.transaction().lanes().fronts(destination, lastId),
                        passBegan,
                        inFlight);
                each.remove();
                if (lane != null) {
                    level.add(destination);
                    return lane;
                }
            }
        }
        return null;
    }

    /** While its own lane waits for a slow server, a run must not hold up the others, whose runs it has turned away. */
    private boolean servesOthers(StepContext step, Operation target, Collection<Claim> inFlight) {
        began = requireNonNullElse(began, step.now());
        Duration time = requireNonNull(plan.maxTime());
        Instant from = began.plus(step.transaction().meta().lastId() > target.id() ? SELFISH_IN_COMPANY : SELFISH);
        Instant until = began.plus(time).minus(Durations.shorter(LAST_CALL, time.dividedBy(2)));
        boolean waits = false;
        for (Claim claim : inFlight) {
            waits |= claim.operation().lane().equals(target.lane());
        }
        opensAt = waits && step.now().isBefore(from) ? from : null;
        boolean before = servesOthers;
        servesOthers = waits && opensAt == null && step.now().isBefore(until);
        if (servesOthers && !before) {
            rescan(step);
        }
        return servesOthers;
    }

    private @Nullable LaneState choose(
            StepContext step,
            Destination destination,
            LongFunction<List<LaneState>> lanesUpTo,
            @Nullable Instant passBegan,
            Collection<Claim> inFlight) {
        KindConfig config = step.config().of(destination.kind());
        Flushes.Release release = flushes.of(step, destination.kind());
        boolean busy = Claim.anyTo(destination, inFlight);
        DestinationHealth health = step.transaction().destinations().health(destination);
        Survey survey = new Survey(step.transaction(), step.config(), step.now());
        LaneState chosen = null;
        Instant wakeAt = release.nextAt();
        List<LaneState> lanes = new ArrayList<>(lanesUpTo.apply(release.lastId()));
        boolean unaffordable = false;
        for (int i = 0; i < lanes.size(); i++) {
            LaneState lane = lanes.get(i);
            // A salvage or an operator has taken its claim away.
            if (inFlight.stream().anyMatch(claim -> claim.operation().lane().equals(lane.lane()))) {
                continue;
            }
            Eligibility found = survey.eligibility(lane, busy, requireNonNullElse(passBegan, step.now()));
            if (found.cause() == Eligibility.Cause.BUDGET) {
                if (!unaffordable && (plan.target() == null || servesOthers)) {
                    lanes.addAll(survey.cheaperThan(lane, release.lastId()));
                }
                unaffordable = true;
                // Only a resident runner waits for the next day or month.
                wakeAt = plan.isResident() ? Deadline.sooner(wakeAt, found.until()) : wakeAt;
                continue;
            }
            if (found.mayGo() && (chosen == null || health.prefers(lane, chosen))) {
                chosen = lane;
            }
            if (passBegan == null
                    || (found.cause() == Eligibility.Cause.RATE && config.gap().compareTo(LONGEST_PACE) <= 0)) {
                wakeAt = Deadline.sooner(wakeAt, found.until());
            }
        }
        if (chosen == null) {
            timers.set(destination, wakeAt);
            if (release.nextAt() != null || unaffordable) {
                passedOver.add(destination);
            }
        }
        return chosen;
    }
}
