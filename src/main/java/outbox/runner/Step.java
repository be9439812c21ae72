package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.Outcome;
import outbox.policy.DestinationHealth;
import outbox.policy.LaneOrder;
import outbox.store.tables.ChangeLog;
import outbox.store.tables.Transaction;

/**
 * One transaction of a runner. It settles the outcomes that have arrived, and claims what may go next. Doing both in
 * one commit is why a delivery costs one sync. {@link Runner} commits it, and only then does {@link Dispatcher} send
 * what it claimed.
 */
final class Step {
    /**
     * What the runner knows that the store does not.
     *
     * @param jump how far the clock has jumped since the last step
     * @param rescan what the scheduler remembers may be wrong, as after a change of the config
     */
    record Input(List<Claim.Finished> finished, RunState.Phase phase, Duration jump, boolean rescan) {}

    record Result(Progress progress, List<Claim> claims, List<Event> events) {}

    /** Bounds a transaction when a long backlog expires at once. */
    private static final int MOST_PARKINGS = 100;

    private final StepContext context;
    private final Transaction transaction;
    private final Plan plan;
    private final Scheduler scheduler;
    private final Progress before;
    private final Input input;
    private final Map<Lane, Claim> inFlight;
    private final List<Claim> claims = new ArrayList<>();
    private long triesLeft;
    private int parkings;

    Step(StepContext context, Plan plan, Scheduler scheduler, Progress before, Input input) {
        this.context = context;
        this.plan = plan;
        this.scheduler = scheduler;
        this.before = before;
        this.input = input;
        transaction = context.transaction();
        inFlight = new HashMap<>(before.inFlight());
        triesLeft = before.triesLeft();
    }

    Result take() {
        followClock();
        input.finished.forEach(this::settle);
        transaction.events().addAll(context.whenAnswers().unrecorded());

        ChangeLog.News news = transaction.changeLog().since(before.heard());
        boolean rescan = input.rescan || news.everything();
        // Claims that a dead runner left are taken back, and this runner's own are kept alive. Neither depends on the
        // other.
        Leases leases = new Leases(context, plan, inFlight);
        Instant reclaimAt = rescan || isDue(before.alarms().reclaimAt())
                ? leases.reclaim()
                : before.alarms().reclaimAt();
        Instant renewAt = rescan || isDue(before.alarms().renewAt())
                ? leases.renew()
                : before.alarms().renewAt();
        tellScheduler(news, rescan);

        Instant passBegan = passBegan();
        if (input.phase.mayClaim()) {
            claimWhatMayGo(passBegan);
        }
        Instant stallAt = Stalls.report(context, inFlight.values(), input.finished);

        // Chains, notices and the like may free or fill lanes. They react now, so that the scheduler hears of that.
        boolean leftOver = catchUp() && input.phase.mayClaim() && hasRoom();
        boolean unfinished =
                leftOver || parkings >= MOST_PARKINGS || transaction.features().isBehind();
        Progress.Alarms alarms = new Progress.Alarms(leases.nextRenewal(renewAt, claims), reclaimAt, stallAt);
        Progress after = new Progress(inFlight, triesLeft, passBegan, alarms, news.position(), unfinished);
        return new Result(after, claims, transaction.events());
    }

    /** Stored waits must not be stretched or cut short by a clock that was set. */
    private void followClock() {
        if (before.isAtStart()) {
            transaction.waits().repair(context.now());
        } else if (!input.jump.isZero()) {
            transaction.waits().shift(input.jump);
        } else {
            return;
        }
        transaction.events().add(new Event.ClockRead());
    }

    private void settle(Claim.Finished finished) {
        Claim claim = finished.claim();
        Operation operation = claim.operation();
        Outcome outcome = finished.outcome();
        inFlight.remove(operation.lane());
        new Settlement(context, claim).settle(outcome, Claim.anyTo(operation.destination(), inFlight.values()));
        if (outcome.type() == Outcome.Type.UNAVAILABLE || outcome.is(Outcome.Mark.PARTIAL)) {
            // Neither a server that is away nor a piece of an unfinished upload counts against --limit.
            triesLeft += claim.tries();
        }
        if (scheduler.isFirstOf(operation.lane().kind())) {
            // A process's first request is slow to leave, and the second must not land on its heels.
            startRate(claim);
        }
        scheduler.attemptEnded(context, operation.destination());
    }

    private void tellScheduler(ChangeLog.News news, boolean rescan) {
        if (news.flush()) {
            context.whenAnswers().forgetAnswers();
        }
        if (news.flush() || before.beginsLastPass(input.phase)) {
            scheduler.releaseBatches(context, input.phase == RunState.Phase.FLUSHING);
        }
        if (rescan) {
            scheduler.rescan(context);
        } else {
            scheduler.consider(context, news.destinations());
        }
    }

    /** A pass sends what is due when it begins, and waits for no backoff. Null for a run that does wait. */
    private @Nullable Instant passBegan() {
        if (before.beginsLastPass(input.phase)) {
            return context.now();
        }
        return before.passBegan() == null ? null : before.passBegan().plus(input.jump);
    }

    private void claimWhatMayGo(@Nullable Instant passBegan) {
        while (hasRoom() && parkings < MOST_PARKINGS) {
            // A delivery may have freed a follower, and a claim may have used up a budget.
            catchUp();
            LaneState lane = scheduler.next(context, passBegan, inFlight.values());
            if (lane == null) {
                return;
            }
            claimNextOf(lane);
        }
    }

    private void claimNextOf(LaneState lane) {
        DestinationHealth health = transaction.destinations().health(lane.destination());
        LaneTrouble correction =
                LaneOrder.correction(lane, context.config().of(lane.lane().kind()), health, context.now());
        if (correction != null) {
            // The lane is offered again, and points at an operation that needs no correction.
            transaction.writer().reroute(lane, correction);
            return;
        }
        Claim claim = Claimant.forNextOf(lane, context).claim(triesLeft);
        if (claim == null) {
            // It parked, or its batch broke up.
            parkings++;
            return;
        }
        claims.add(claim);
        inFlight.put(lane.lane(), claim);
        triesLeft -= claim.tries();
        startRate(claim);
    }

    /** Lets the features react, and tells the scheduler which lanes have changed. Says whether any have. */
    private boolean catchUp() {
        transaction.features().react();
        List<Destination> changed = transaction.lanes().takeChanged();
        scheduler.consider(context, changed);
        return !changed.isEmpty();
    }

    private boolean hasRoom() {
        return triesLeft > 0 && Claim.countRequests(inFlight.values()) < plan.parallel();
    }

    private void startRate(Claim claim) {
        Duration gap = claim.config().gap();
        if (!gap.isZero()) {
            transaction.kinds().setRate(claim.operation().lane().kind(), Deadline.after(context.now(), gap));
        }
    }

    private boolean isDue(@Nullable Instant time) {
        return time != null && !time.isAfter(context.now());
    }
}
