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
import outbox.budget.Allowance;
import outbox.config.StoreConfig;
import outbox.model.Attempt;
import outbox.model.Deadline;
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
import outbox.util.Sizes;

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
        return state.head() == 0 ? Optional.empty() : blocker(state);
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
                lacking(lane)
                        .map(account -> account.spending().renewsAt(account.budget()))
                        .orElse(null));
        return Eligibility.of(lane, conditions, horizon, now);
    }

    /** Others of the destination, for when this lane's next request is more than a budget has left. */
    List<LaneState> cheaperThan(LaneState lane, long lastId) {
        Allowance allowance = new Allowance(transaction, config, lane.lane().kind(), now);
        long room = allowance.room(
                transaction.operations().require(lane.next(), State.PENDING).content());
        return room < 0
                ? List.of()
                : transaction.lanes().frontsBySize(lane.destination(), lastId, room, allowance.whole());
    }

    private Optional<Allowance.Account> lacking(LaneState lane) {
        Allowance allowance = new Allowance(transaction, config, lane.lane().kind(), now);
        if (!allowance.isLimited() || lane.lease() != null || lane.next() == 0) {
            return Optional.empty();
        }
        Operation next = transaction.operations().require(lane.next(), State.PENDING);
        // Parking costs nothing.
        boolean expired = next.expiry()
                .hasPassed(config.of(lane.lane().kind()).retryPolicy().ttl(), next.enqueuedAt(), now);
        return expired ? Optional.empty() : allowance.lacking(allowance.cost(next));
    }

    private Optional<Blocker> blocker(LaneState lane) {
        Destination destination = lane.destination();
        DestinationHealth health = transaction.destinations().health(destination);
        Streak streak = health.streak();
        Eligibility found = eligibility(lane, false, now);
        // Once a backoff is over, its cause is still the last that is known.
        boolean failed = lane.trouble() != null || streak.count() > 0;
        Eligibility.Cause cause = !found.mayGo()
                ? found.cause()
                : health.isBackingOff() ? Eligibility.Cause.UNAVAILABLE : failed ? Eligibility.Cause.BACKOFF : null;
        Instant until = found.mayGo() ? now : found.until();
        if (cause == Eligibility.Cause.UNAVAILABLE || (cause == Eligibility.Cause.BACKOFF && streak.count() > 1)) {
            return Optional.of(new Blocker(
                    destination, cause, streak.why(), streak.since(), streak.count() > 1, until, lane.head()));
        }
        if (cause == Eligibility.Cause.BACKOFF) {
            Optional<Operation> head = transaction.operations().find(lane.head());
            String detail = head.map(waiting -> waiting.delivery().lastError())
                    .orElse(streak.count() > 0 ? streak.why() : "its lane rests after a request that timed out");
            Instant since = head.flatMap(
                            waiting -> Attempt.parse(waiting.delivery().last().history()).stream()
                                    .findFirst())
                    .map(Attempt::at)
                    .orElse(null);
            since = Deadline.sooner(
                    since, lane.trouble() == null ? null : lane.trouble().since());
            return Optional.of(new Blocker(destination, cause, detail, since, false, until, lane.head()));
        }
        if (cause == Eligibility.Cause.BUDGET) {
            Allowance.Account account = lacking(lane).orElseThrow();
            String detail = account.describe() + " has " + Sizes.format(Math.max(0, account.left())) + " left";
            return Optional.of(new Blocker(destination, cause, detail, null, false, until, lane.next()));
        }
        if (cause == Eligibility.Cause.AFTER) {
            long parent = transaction.chains().parents(lane.head()).stream()
                    .findFirst()
                    .orElse(0L);
            return Optional.of(new Blocker(
                    destination, cause, "#" + lane.head() + " follows #" + parent, null, false, null, parent));
        }
        long id =
                cause == Eligibility.Cause.STRICT ? transaction.operations().firstParked(lane.lane(), 0) : lane.next();
        return cause == null
                ? Optional.empty()
                : Optional.of(new Blocker(destination, cause, "", null, false, until, id));
    }

    private static Blocker soonerOver(Blocker a, Blocker b) {
        return Objects.equals(Deadline.sooner(a.until(), b.until()), a.until()) ? a : b;
    }
}
