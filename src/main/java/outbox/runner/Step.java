package outbox.runner;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.budget.Allowance;
import outbox.config.KindConfig;
import outbox.model.Deadline;
import outbox.model.Destination;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.model.Outcome;
import outbox.notice.Notices;
import outbox.policy.DestinationHealth;
import outbox.policy.LaneOrder;
import outbox.store.tables.StoreMeta;
import outbox.store.tables.Transaction;

/** One transaction of a runner: it settles the outcomes that have arrived, and claims what may go next. */
final class Step {
    /**
     * What the runner knows that the store does not.
     *
     * @param jump how far the clock has jumped since the last step
     * @param rescan what the scheduler remembers may be wrong
     * @param arrivals operations were stored through the runner's own connection
     */
    record News(
            List<Claim.Finished> finished,
            RunState.Phase phase,
            Duration jump,
            long openings,
            boolean rescan,
            boolean arrivals) {}

    record Result(Progress progress, List<Claim> claims, List<Event> events) {}

    /** Bounds a transaction when a long backlog expires at once. */
    private static final int MOST_PARKINGS = 100;

    private final StepContext step;
    private final Transaction transaction;
    private final Plan plan;
    private final Scheduler scheduler;
    private final Flushes flushes;
    private final Map<Lane, Claim> inFlight = new HashMap<>();
    private final List<Claim> claims = new ArrayList<>();
    private long budget;
    private int parkings;

    Step(StepContext step, Plan plan, Scheduler scheduler, Flushes flushes) {
        this.step = step;
        this.plan = plan;
        this.scheduler = scheduler;
        this.flushes = flushes;
        transaction = step.transaction();
    }

    Result take(Progress before, News news) {
        inFlight.putAll(before.inFlight());
        budget = before.budget();
        Progress.Seen last = before.seen();
        boolean jumped = !news.jump.isZero();
        if (last == null) {
            transaction.waits().repair(step.now());
        } else if (jumped) {
            transaction.waits().shift(news.jump);
        }
        if (last == null || jumped) {
            Allowance.followClock(step);
        }
        for (Claim.Finished finished : news.finished) {
            settle(finished);
        }
        boolean beginsFlush = news.phase == RunState.Phase.FLUSHING && before.passBegan() == null;
        Instant passBegan = beginsFlush
                ? step.now()
                : before.passBegan() == null ? null : before.passBegan().plus(news.jump);
        Progress.Seen seen = look(last, news, beginsFlush);
        if (last == null || seen.wakes() != last.wakes() || beginsFlush) {
            flushes.releaseAll(seen.lastId(), news.phase == RunState.Phase.FLUSHING);
        }
        boolean rescan = last == null
                || news.rescan
                || jumped
                || beginsFlush
                || seen.openings() != last.openings()
                || seen.revision() != last.revision()
                || seen.wakes() != last.wakes();
        Instant reclaimAt = rescan || isDue(before.reclaimAt()) ? reclaim() : before.reclaimAt();
        if (rescan) {
            scheduler.rescan(step);
        } else if (last != null && seen.lastId() != last.lastId()) {
            scheduler.considerArrivals(step, last.lastId());
        }
        boolean unfinished = transaction.chains().advance();
        postNotices();
        Instant renewAt = inFlight.isEmpty() || jumped || isDue(before.renewAt()) ? renew() : before.renewAt();
        if (news.phase == RunState.Phase.RUNNING || news.phase == RunState.Phase.FLUSHING) {
            claim(passBegan);
        }
        if (parkings > 0 && transaction.chains().isBehind()) {
            // What the claims have parked has followers, and parking those may free their lanes.
            transaction.chains().advance();
            unfinished = true;
        }
        Instant stallAt =
                step.config().notifiesOf(KindConfig.Topic.STALLED) ? Stalls.report(step, untried(news)) : null;
        unfinished |= postNotices();
        // There may have been no room to look at them.
        scheduler.consider(step, transaction.lanes().takeChanged());
        for (Claim claim : claims) {
            renewAt = Deadline.sooner(renewAt, halfway(claim));
        }
        Progress after = new Progress(
                inFlight,
                budget,
                passBegan,
                renewAt,
                reclaimAt,
                stallAt,
                seen,
                unfinished || parkings >= MOST_PARKINGS);
        return new Result(after, claims, transaction.events());
    }

    private void settle(Claim.Finished finished) {
        Claim claim = finished.claim();
        inFlight.remove(claim.operation().lane());
        new Settlement(step, claim)
                .settle(finished.outcome(), Claim.anyTo(claim.operation().destination(), inFlight.values()));
        if (finished.outcome().wireBytes() < claim.reserved()) {
            scheduler.reconsider(step);
        }
        if (finished.outcome().type() == Outcome.Type.UNAVAILABLE
                || finished.outcome().is(Outcome.Mark.PARTIAL)) {
            budget += claim.operation().unitSize();
        }
        if (scheduler.isFirstOf(claim.operation().lane().kind())) {
            // A process's first request is slow to leave, and the second must not land on its heels.
            pace(claim);
        }
        scheduler.consider(step, List.of(claim.operation().destination()));
    }

    private boolean postNotices() {
        boolean posted = new Notices(step.config(), step.now(), step.random()).post(transaction);
        if (posted) {
            scheduler.reconsider(step);
        }
        return posted;
    }

    private Set<Destination> untried(News news) {
        Set<Destination> untried = new HashSet<>();
        inFlight.values().forEach(claim -> untried.add(claim.operation().destination()));
        news.finished.forEach(
                finished -> untried.remove(finished.claim().operation().destination()));
        return untried;
    }

    private Progress.Seen look(Progress.@Nullable Seen last, News news, boolean anyway) {
        StoreMeta meta = transaction.meta();
        long version = meta.dataVersion();
        if (last != null
                && last.dataVersion() == version
                && last.openings() == news.openings
                && !news.arrivals
                && !anyway) {
            return last;
        }
        return new Progress.Seen(news.openings, version, meta.revision(), meta.wakes(), meta.lastId());
    }

    private @Nullable Instant reclaim() {
        Predicate<Lane> orphaned = lane -> plan.covers(lane.kind()) && !inFlight.containsKey(lane);
        return LeaseReclaim.run(transaction, step.config(), step.now(), false, orphaned)
                .nextExpiry();
    }

    /** Returns when to do it again. */
    private @Nullable Instant renew() {
        Instant next = null;
        for (Claim claim : inFlight.values()) {
            if (transaction.writer().holds(claim.operation())) {
                transaction
                        .writer()
                        .renew(
                                claim.operation(),
                                Deadline.after(
                                        step.now(), claim.config().retryPolicy().lease()));
            }
            next = Deadline.sooner(next, halfway(claim));
        }
        return next;
    }

    private void claim(@Nullable Instant passBegan) {
        while (budget > 0 && inFlight.size() < plan.parallel() && parkings < MOST_PARKINGS) {
            LaneState lane = scheduler.next(step, passBegan, inFlight.values());
            if (lane == null) {
                return;
            }
            DestinationHealth health = transaction.destinations().health(lane.destination());
            LaneTrouble correction =
                    LaneOrder.correction(lane, step.config().of(lane.lane().kind()), health);
            if (correction != null) {
                transaction.writer().reroute(lane, correction);
                continue;
            }
            Claim claim = new Claims(step, lane.next()).claim(budget);
            if (claim == null) {
                parkings++;
            } else {
                claims.add(claim);
                inFlight.put(lane.lane(), claim);
                budget -= claim.operation().unitSize();
                pace(claim);
            }
        }
    }

    private void pace(Claim claim) {
        if (!claim.config().gap().isZero()) {
            transaction
                    .kinds()
                    .setRate(
                            claim.operation().lane().kind(),
                            Deadline.after(step.now(), claim.config().gap()));
        }
    }

    private Instant halfway(Claim claim) {
        return step.now().plusMillis(claim.config().retryPolicy().lease().toMillis() / 2);
    }

    private boolean isDue(@Nullable Instant time) {
        return time != null && !time.isAfter(step.now());
    }
}
