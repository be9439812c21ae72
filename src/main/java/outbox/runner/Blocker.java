package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import outbox.config.KindConfig;
import outbox.config.StoreConfig;
import outbox.model.Destination;
import outbox.model.Lane;
import outbox.model.Operation;
import outbox.model.State;
import outbox.policy.DestinationHealth;
import outbox.store.Kinds;
import outbox.store.Lanes;
import outbox.store.StoreMeta;
import outbox.store.Transaction;

/**
 * Why operations for a destination are not moving.
 *
 * @param until null where only a person can end the wait
 * @param operationId the one to look at; zero for none
 */
public record Blocker(
        Destination destination,
        Cause cause,
        String detail,
        @Nullable Instant until,
        long operationId) {
    public enum Cause {
        PAUSED,
        NO_URL,
        UNAVAILABLE,
        BACKOFF,
        LEASE,
        STRICT,
        RATE
    }

    /** One for each destination that waits. The cost does not grow with the backlog. */
    public static List<Blocker> all(Transaction transaction, StoreConfig config, Instant now, boolean runnerLives) {
        StoreMeta.Pauses pauses = transaction.switches().pauses();
        List<Blocker> all = new ArrayList<>();
        for (Destination destination : transaction.lanes().destinations()) {
            KindConfig settings = config.of(destination.kind());
            Kinds.Tally tally = transaction.kinds().of(destination.kind());
            Lanes.Position lane = transaction
                    .lanes()
                    .nextAfter(destination, now, settings.strict())
                    .filter(next -> !(next.claimed() && runnerLives))
                    .orElse(null);
            if (lane == null && settings.strict() && tally.count(State.PARKED) > 0) {
                lane = transaction.lanes().anyBehind(destination).orElse(null);
            }
            Blocker outlook = tally.waiting() == 0 ? null : of(transaction, destination, lane, settings, pauses, now);
            if (outlook != null) {
                all.add(outlook);
            }
        }
        return all;
    }

    /** What keeps one lane from going now, if anything does. */
    public static Optional<Blocker> of(Transaction transaction, StoreConfig config, Lane lane, Instant now) {
        return transaction
                .lanes()
                .of(lane)
                .map(position -> of(
                        transaction,
                        new Destination(lane.kind(), position.origin()),
                        position,
                        config.of(lane.kind()),
                        transaction.switches().pauses(),
                        now));
    }

    /** The earliest that a pending operation may be tried, which may have passed; null in any other state. */
    public static @Nullable Instant nextAttempt(Transaction transaction, Operation operation) {
        if (operation.state() != State.PENDING) {
            return null;
        }
        Instant lane = transaction
                .lanes()
                .of(operation.lane())
                .filter(position -> !position.claimed())
                .map(Lanes.Position::dueAt)
                .orElse(Instant.EPOCH);
        return Collections.max(List.of(
                operation.enqueuedAt(),
                lane,
                transaction.destinations().trouble(operation.destination()).dueAt()));
    }

    static boolean lacksAddress(Destination destination, KindConfig settings) {
        return destination.origin().isEmpty() && !settings.endpoint().hasAddress();
    }

    private static @Nullable Blocker of(
            Transaction transaction,
            Destination destination,
            Lanes.@Nullable Position lane,
            KindConfig settings,
            StoreMeta.Pauses pauses,
            Instant now) {
        if (pauses.stopSending(destination.kind())) {
            return new Blocker(destination, Cause.PAUSED, "", null, 0);
        }
        if (lacksAddress(destination, settings)) {
            return new Blocker(destination, Cause.NO_URL, "", null, 0);
        }
        DestinationHealth trouble = transaction.destinations().trouble(destination);
        if (trouble.dueAt().isAfter(now)) {
            return new Blocker(destination, Cause.UNAVAILABLE, trouble.why(), trouble.dueAt(), 0);
        }
        Operation head = lane == null
                ? null
                : transaction.operations().unfinished(lane.head()).orElse(null);
        if (lane != null && head != null) {
            if (lane.claimed()) {
                return new Blocker(destination, Cause.LEASE, "", lane.dueAt(), head.id());
            }
            if (settings.strict() && lane.behind()) {
                return new Blocker(
                        destination, Cause.STRICT, "", null, transaction.lanes().firstParked(head.lane()));
            }
            if (lane.dueAt().isAfter(now)) {
                return new Blocker(
                        destination,
                        Cause.BACKOFF,
                        requireNonNullElse(
                                head.delivery().lastError(), "its lane rests after a request that timed out"),
                        lane.dueAt(),
                        head.id());
            }
        }
        Instant paced = transaction.kinds().of(destination.kind()).rate().until();
        if (!settings.gap().isZero() && paced.isAfter(now)) {
            return new Blocker(destination, Cause.RATE, "", paced, 0);
        }
        return trouble.failures() > 0 ? new Blocker(destination, Cause.UNAVAILABLE, trouble.why(), now, 0) : null;
    }
}
