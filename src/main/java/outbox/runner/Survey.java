package outbox.runner;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.model.Attempt;
import outbox.model.Deadline;
import outbox.model.DeliveryState;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.LaneTrouble;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.policy.Eligibility;
import outbox.policy.Streak;
import outbox.store.tables.Transaction;

/** Puts the store's lanes to {@link Eligibility}, for the scheduler, {@code status} and {@code send} alike. */
public final class Survey {
    private final Transaction transaction;
    private final StoreConfig config;
    private final Instant now;

    public Survey(Transaction transaction, StoreConfig config, Instant now) {
        this.transaction = transaction;
        this.config = config;
        this.now = now;
    }

    /** One for each destination that waits. The cost does not grow with the backlog. */
    public List<Blocker> blockers(boolean runnerLives) {
        Map<Destination, Blocker> found = new LinkedHashMap<>();
        List<LaneState> lanes =
                new ArrayList<>(runnerLives ? List.of() : transaction.lanes().claimed());
        for (Destination destination : transaction.lanes().destinations()) {
            lanes.addAll(transaction.lanes().fronts(destination, Long.MAX_VALUE));
        }
        lanes.addAll(transaction.lanes().awaiting());
        for (LaneState lane : lanes) {
            blocker(lane).ifPresent(blocker -> found.merge(lane.destination(), blocker, Survey::soonerOver));
        }
        return List.copyOf(found.values());
    }

    /** What keeps a lane from going now, if anything does. */
    public Optional<Blocker> blocker(Lane lane) {
        LaneState state = transaction.lanes().of(lane);
        return state.isEmpty() ? Optional.empty() : blocker(state);
    }

    /** The earliest that a pending operation may be tried, which may have passed; null in any other state. */
    public static @Nullable Instant nextAttempt(Transaction transaction, Operation operation) {
        if (operation.state() != State.PENDING) {
            return null;
        }
        LaneState state = transaction.lanes().of(operation.lane());
        LaneTrouble trouble = state.trouble();
        boolean aside = trouble != null && operation.unitId() <= trouble.aside().upTo();
        Instant lane = aside ? requireNonNull(trouble).aside().backoff().until() : state.dueAt();
        return Collections.max(List.of(
                operation.enqueuedAt(),
                lane,
                transaction.destinations().health(operation.destination()).dueAt()));
    }

    /** {@code busy} says whether a request to the lane's destination is in flight. */
    Eligibility eligibility(LaneState lane, boolean busy, Instant horizon) {
        String kind = lane.lane().kind();
        Eligibility.Conditions conditions = new Eligibility.Conditions(
                config.of(kind),
                transaction.meta().pauses().stopSending(kind),
                transaction.destinations().health(lane.destination()),
                busy,
                transaction.kinds().rate(kind),
                transaction.features().holdOn(lane));
        return Eligibility.of(lane, conditions, horizon, now);
    }

    private Optional<Blocker> blocker(LaneState lane) {
        Destination destination = lane.destination();
        DestinationHealth health = transaction.destinations().health(destination);
        Eligibility found = eligibility(lane, false, now);
        Eligibility.Cause cause = found.mayGo() ? lastCause(lane, health) : found.cause();
        if (cause == null) {
            return Optional.empty();
        }
        Instant until = found.mayGo() ? now : found.until();
        Streak streak = health.streak();
        boolean outage = streak.count() > 1;
        if (cause == Eligibility.Cause.UNAVAILABLE || (cause == Eligibility.Cause.BACKOFF && outage)) {
            return Optional.of(
                    new Blocker(destination, cause, streak.why(), streak.since(), outage, until, lane.head()));
        }
        if (cause == Eligibility.Cause.BACKOFF) {
            return Optional.of(failing(lane, streak, until));
        }
        Eligibility.Hold hold = transaction.features().holdOn(lane);
        if (hold != null && hold.cause() == cause) {
            return Optional.of(new Blocker(destination, cause, hold.detail(), null, false, until, hold.operationId()));
        }
        long id =
                cause == Eligibility.Cause.STRICT ? transaction.operations().firstParked(lane.lane(), 0) : lane.next();
        return Optional.of(new Blocker(destination, cause, "", null, false, until, id));
    }

    /** Once a backoff is over, its cause is still the last that is known. Null if nothing has gone wrong. */
    private static Eligibility.@Nullable Cause lastCause(LaneState lane, DestinationHealth health) {
        if (health.isBackingOff()) {
            return Eligibility.Cause.UNAVAILABLE;
        }
        return lane.trouble() != null || health.streak().count() > 0 ? Eligibility.Cause.BACKOFF : null;
    }

    private Blocker failing(LaneState lane, Streak streak, @Nullable Instant until) {
        DeliveryState head = transaction
                .operations()
                .find(lane.head())
                .map(Operation::delivery)
                .orElse(DeliveryState.NONE);
        String detail = head.lastError();
        if (detail == null) {
            detail = streak.count() > 0 ? streak.why() : "its lane rests after a request that timed out";
        }
        List<Attempt> history = Attempt.parse(head.last().history());
        Instant since = Deadline.sooner(
                history.isEmpty() ? null : history.get(0).at(),
                lane.trouble() == null ? null : lane.trouble().since());
        return new Blocker(lane.destination(), Eligibility.Cause.BACKOFF, detail, since, false, until, lane.head());
    }

    private static Blocker soonerOver(Blocker a, Blocker b) {
        return Objects.equals(Deadline.sooner(a.until(), b.until()), a.until()) ? a : b;
    }
}
