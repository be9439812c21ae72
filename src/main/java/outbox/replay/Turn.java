package outbox.replay;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;
import outbox.body.Body;
import outbox.config.StoreConfig;
import outbox.model.DeliveryState;
import outbox.model.Event;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.Transition;
import outbox.store.Transaction;

/** One step's transaction, and what it has done so far. It is thrown away if the transaction is. */
final class Turn {
    final Transaction transaction;
    final StoreConfig config;
    final Instant now;
    final RandomGenerator random;
    final List<Event> events = new ArrayList<>();

    Turn(Transaction transaction, StoreConfig config, Instant now, RandomGenerator random) {
        this.transaction = transaction;
        this.config = config;
        this.now = now;
        this.random = random;
    }

    void park(Operation pending, DeliveryState progress) {
        events.add(new Event.Parked(
                pending.with(State.PARKED, progress), transaction.transitions().park(pending, progress)));
    }

    void settle(Operation claimed, Transition step, Body reply) {
        int count = transaction.transitions().settle(claimed, step, reply, now);
        if (step.state() == State.DELIVERED) {
            events.add(new Event.Delivered(count));
        } else if (step.state() == State.PARKED) {
            events.add(new Event.Parked(claimed.with(State.PARKED, step.progress()), count));
        }
    }
}
