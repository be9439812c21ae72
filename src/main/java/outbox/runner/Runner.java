package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.model.State;
import outbox.store.Store;
import outbox.store.Transaction;
import outbox.util.Clock;

/** The runner's decisions. The caller holds the runner's lock, and calls from one thread at a time. */
public final class Runner {
    /** Bounds a transaction when a long backlog expires at once. */
    private static final int PARKINGS_PER_STEP = 100;

    private final Store store;
    private final Plan plan;
    private final RandomGenerator random;
    private final Consumer<Event> listener;
    private final SteadyClock clock;
    private final Flushes flushes;
    private final Scheduler scheduler;
    private final List<Claim.Finished> unsettled = new ArrayList<>();
    private final Set<String> warmKinds = new HashSet<>();
    private StoreConfig config;
    private Map<Lane, Claim> inFlight = Map.of();
    private Instant passBegan;
    private @Nullable Instant renewAt;
    private long budget;
    private long foreignVersion = -1;
    private long wakes = -1;
    private boolean started;
    private boolean claiming = true;
    private boolean orphans = true;
    private boolean stale = true;

    public Runner(
            Store store, StoreConfig config, Plan plan, Clock clock, RandomGenerator random, Consumer<Event> listener) {
        this.store = store;
        this.config = config;
        this.plan = plan;
        this.random = random;
        this.listener = listener;
        this.clock = new SteadyClock(clock);
        flushes = new Flushes(clock);
        scheduler = new Scheduler(plan, flushes);
        passBegan = this.clock.now();
        budget = plan.limit();
    }

    /**
     * Settles {@code finished} and claims what may go next, in one commit. If that fails, the outcomes are kept for the
     * next step.
     */
    public List<Claim> step(List<Claim.Finished> finished) {
        unsettled.addAll(finished);
        Stepping step = store.deliver(Stepping::new);
        unsettled.clear();
        started = true;
        stale = step.unfinished;
        orphans = step.orphansLeft;
        inFlight = step.flying;
        budget = step.budgetLeft;
        renewAt = step.nextRenewal;
        wakes = step.wakesSeen;
        clock.follow(step.jump);
        passBegan = passBegan.plus(step.jump);
        step.turn.events.forEach(listener);
        return step.claims;
    }

    /** Whether a step has anything to do, beyond settling. It only reads. */
    public boolean needsStep() {
        return untilNextStep().isZero()
                || !clock.jump().isZero()
                || store.read(Transaction::foreignVersion) != foreignVersion;
    }

    /** How long it can be left alone, unless the store changes. */
    public Duration untilNextStep() {
        if (stale || !unsettled.isEmpty()) {
            return Duration.ZERO;
        }
        Instant wakeAt = scheduler.wakeAt();
        Instant next = wakeAt == null || (renewAt != null && renewAt.isBefore(wakeAt)) ? renewAt : wakeAt;
        Duration left = next == null ? Duration.ofDays(1) : Duration.between(clock.now(), next);
        return left.isNegative() ? Duration.ZERO : left;
    }

    public boolean isIdle() {
        return inFlight.isEmpty();
    }

    /** Whether the run is over: nothing is in flight, and nothing that it would wait for is left. */
    public boolean isDone() {
        boolean stays = plan.mode() == Plan.Mode.WATCH && scheduler.isPatient();
        return isIdle() && (!claiming || budget <= 0 || (!stale && !stays && scheduler.wakeAt() == null));
    }

    /** For changes made through the runner's own connection, which it cannot notice. */
    public void storeChanged() {
        stale = true;
    }

    public void configure(StoreConfig changed) {
        config = changed;
        scheduler.forget();
        stale = true;
    }

    /** Sends the batches that were still filling, once each, and starts nothing else. */
    public void windDown() {
        scheduler.windDown();
        passBegan = clock.now();
        wakes = -1;
        stale = true;
    }

    public void stopClaiming() {
        claiming = false;
    }

    /** The work of one step. It changes the runner's hints, but none of its facts until the commit has succeeded. */
    private final class Stepping {
        final Duration jump = clock.jump();
        final Map<Lane, Claim> flying = new HashMap<>(inFlight);
        final List<Claim> claims = new ArrayList<>();
        final StepContext turn;
        final Instant horizon;
        long budgetLeft = budget;
        long wakesSeen = wakes;
        boolean orphansLeft = orphans;
        boolean unfinished;

        @Nullable
        Instant nextRenewal = renewAt;

        Stepping(Transaction transaction) {
            turn = new StepContext(transaction, config, clock.now().plus(jump), random);
            // A single pass never reaches a wait that it set itself, which is how each operation is tried once.
            horizon = scheduler.isPatient() ? turn.now : passBegan.plus(jump);
            long version = transaction.foreignVersion();
            Instant wakeAt = scheduler.wakeAt();
            boolean rescan = stale
                    || version != foreignVersion
                    || !jump.isZero()
                    || (wakeAt != null && !wakeAt.isAfter(turn.now));
            stale = true;
            foreignVersion = version;

            if (!started) {
                transaction.waits().repair(turn.now);
            } else if (!jump.isZero()) {
                transaction.waits().shift(jump);
            }
            unsettled.forEach(this::settle);
            considerChangedLanes();
            renew();
            if (rescan) {
                rescan();
            }
            claim();
            if (flying.isEmpty() && !rescan) {
                // Whether the run is over is never decided from hints.
                rescan();
                claim();
            }
        }

        private void settle(Claim.Finished finished) {
            Claim claim = finished.claim();
            Lane lane = claim.operation.lane();
            flying.remove(lane);
            Settlement.settle(turn, claim, finished.outcome());
            if (finished.outcome().type() == Outcome.Type.UNAVAILABLE) {
                budgetLeft += claim.operation.unitSize();
            }
            if (!claim.settings.gap().isZero() && warmKinds.add(lane.kind())) {
                // A process's first request is slow to leave, and the second must not land on its heels.
                pace(claim);
            }
            scheduler.consider(turn, claim.operation.destination());
        }

        private void considerChangedLanes() {
            for (Destination destination : turn.transaction.lanes().changedDestinations()) {
                scheduler.consider(turn, destination);
            }
        }

        private void renew() {
            if (flying.isEmpty() || !jump.isZero() || (nextRenewal != null && !nextRenewal.isAfter(turn.now))) {
                nextRenewal = null;
                for (Claim claim : flying.values()) {
                    turn.transaction
                            .lanes()
                            .renew(
                                    claim.operation,
                                    Deadline.after(
                                            turn.now,
                                            claim.settings.retryPolicy().lease()));
                    planRenewal(claim);
                }
            }
        }

        private void planRenewal(Claim claim) {
            Instant halfway =
                    turn.now.plusMillis(claim.settings.retryPolicy().lease().toMillis() / 2);
            if (nextRenewal == null || halfway.isBefore(nextRenewal)) {
                nextRenewal = halfway;
            }
        }

        private void rescan() {
            Transaction transaction = turn.transaction;
            LeaseReclaim.Result recovery =
                    orphansLeft ? LeaseReclaim.reclaim(turn, turn.now, plan, flying.keySet()) : null;
            scheduler.rescan(turn);
            orphansLeft = recovery != null && recovery.left() > 0;
            if (recovery != null && recovery.nextExpiry() != null && scheduler.isPatient()) {
                scheduler.wakeBy(recovery.nextExpiry());
            }
            if (plan.mode() == Plan.Mode.WATCH && transaction.switches().wakes() != wakesSeen) {
                wakesSeen = transaction.switches().wakes();
                flushes.releaseAll(transaction);
            }
        }

        private void claim() {
            int parkings = 0;
            while (claiming && budgetLeft > 0 && flying.size() < plan.parallel() && !unfinished) {
                Scheduler.Choice choice = scheduler.next(turn, horizon, flying.values());
                if (choice == null) {
                    return;
                }
                Operation head = turn.transaction.operations().require(choice.headId(), State.PENDING);
                // Only after a salvage that lost the operation in flight can its lane look free.
                if (flying.containsKey(head.lane())) {
                    return;
                }
                Claim claim = Claims.claim(turn, head, choice.trouble(), budgetLeft);
                if (claim == null) {
                    considerChangedLanes();
                    unfinished = ++parkings >= PARKINGS_PER_STEP;
                } else {
                    claims.add(claim);
                    flying.put(head.lane(), claim);
                    budgetLeft -= claim.operation.unitSize();
                    planRenewal(claim);
                    if (!claim.settings.gap().isZero()) {
                        pace(claim);
                    }
                }
            }
        }

        private void pace(Claim claim) {
            turn.transaction
                    .kinds()
                    .setRate(claim.operation.lane().kind(), Deadline.after(turn.now, claim.settings.gap()));
        }
    }
}
