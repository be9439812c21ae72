package outbox.budget;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.config.Budget;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Eligibility;
import outbox.store.sqlite.Sql;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.util.Sizes;

/** Holds back what a budget has no room for, and charges each attempt. */
public final class Budgets implements Feature {
    private final Transaction transaction;
    private final Sql sql;
    private final Supplier<StoreConfig> config;
    private final Clock clock;

    public Budgets(Transaction transaction, Supplier<StoreConfig> config, Clock clock) {
        this.transaction = transaction;
        this.config = config;
        this.clock = clock;
        sql = transaction.sql;
    }

    @Override
    public void react(List<Event> events) {
        for (Event event : events) {
            if (event instanceof Event.Claimed claimed) {
                reserve(claimed.operation());
            } else if (event instanceof Event.Answered answered) {
                settle(answered.operation(), answered.sentBytes());
            } else if (event instanceof Event.ClockRead) {
                followClock();
                forgetDeadReservations();
            }
        }
    }

    @Override
    public Eligibility.@Nullable Hold holdOn(LaneState lane) {
        Allowance allowance = allowanceOf(lane.lane());
        if (!allowance.isLimited() || lane.lease() != null || lane.isEmpty()) {
            return null;
        }
        Operation next = transaction.operations().require(lane.next(), State.PENDING);
        Duration ttl = config.get().of(lane.lane().kind()).retryPolicy().ttl();
        if (next.expiry().hasPassed(ttl, next.enqueuedAt(), clock.now())) {
            // It is about to park, which costs nothing.
            return null;
        }
        return allowance
                .lacking(allowance.cost(next))
                .map(account -> new Eligibility.Hold(
                        Eligibility.Cause.BUDGET,
                        account.describe() + " has " + Sizes.format(Math.max(0, account.left())) + " left",
                        account.spending().renewsAt(account.budget()),
                        lane.next()))
                .orElse(null);
    }

    @Override
    public List<LaneState> insteadOf(LaneState held, long lastId) {
        Allowance allowance = allowanceOf(held.lane());
        if (!allowance.isLimited()) {
            return List.of();
        }
        long room = allowance.room(
                transaction.operations().require(held.next(), State.PENDING).content());
        return room < 0
                ? List.of()
                : transaction.lanes().frontsBySize(held.destination(), lastId, room, allowance.whole());
    }

    @Override
    public @Nullable String objectionTo(Operation next) {
        Allowance allowance = allowanceOf(next.lane());
        if (!allowance.isLimited()) {
            return null;
        }
        long cost = allowance.cost(next);
        return allowance
                .exceededBy(cost)
                .map(account -> "one attempt takes " + cost + " bytes with its headers, which is more than all of "
                        + account.describe())
                .orElse(null);
    }

    @Override
    public long roomFor(Operation next) {
        return allowanceOf(next.lane()).room(next.content());
    }

    /** An attempt is charged before it leaves, so one that is killed counts in full. */
    private void reserve(Operation claimed) {
        Allowance allowance = allowanceOf(claimed.lane());
        if (allowance.isLimited()) {
            long cost = allowance.cost(claimed);
            allowance.charge(cost);
            sql.update("REPLACE INTO reservation (unit, bytes) VALUES (?, ?)", claimed.unitId(), cost);
        }
    }

    private void settle(Operation claimed, long sentBytes) {
        Allowance allowance = allowanceOf(claimed.lane());
        if (allowance.isLimited()) {
            allowance.charge(sentBytes - sql.number("SELECT bytes FROM reservation WHERE unit = ?", claimed.unitId()));
            sql.update("DELETE FROM reservation WHERE unit = ?", claimed.unitId());
        }
    }

    /** Notes where the clock stands, which a budget that is used up would otherwise never learn. */
    private void followClock() {
        Spendings spendings = new Spendings(sql);
        for (String kind : spendings.kinds()) {
            Budget budget = kind.equals(Spendings.STORE)
                    ? config.get().budget()
                    : config.get().of(kind).budget();
            if (budget != null) {
                spendings.set(kind, spendings.of(kind).at(budget, clock.now()));
            }
        }
    }

    private void forgetDeadReservations() {
        sql.update(
                "DELETE FROM reservation WHERE unit NOT IN (SELECT claimed FROM lane INDEXED BY lane_due WHERE stage = 'claimed')");
    }

    private Allowance allowanceOf(Lane lane) {
        return Allowance.of(transaction, config.get(), lane.kind(), clock.now());
    }
}
