package outbox.runner;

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
final class StepContext {
    final Transaction transaction;
    final StoreConfig config;
    final Instant now;
    final RandomGenerator random;
    final List<Event> events = new ArrayList<>();

    StepContext(Transaction transaction, StoreConfig config, Instant now, RandomGenerator random) {
        this.transaction = transaction;
        this.config = config;
        this.now = now;
        this.random = random;
    }

    void park(Operation pending, DeliveryState delivery) {
        events.add(new Event.Parked(
                pending.with(State.PARKED, delivery), transaction.transitions().park(pending, delivery)));
    }

    void settle(Operation claimed, Transition step, Body reply) {
        int count = transaction.transitions().settle(claimed, step, reply, now);
        if (step.state() == State.DELIVERED) {
            events.add(new Event.Delivered(count));
        } else if (step.state() == State.PARKED) {
            events.add(new Event.Parked(claimed.with(State.PARKED, step.delivery()), count));
        }
    }
}
