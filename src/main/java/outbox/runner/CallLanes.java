package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.Lane;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.store.tables.Transaction;
import outbox.util.Durations;

/**
 * The lanes that a run for one call, such as {@code send}, serves. That is its own, so that it is as quick as its own
 * server. While that server keeps it waiting, it also serves the calls that have come since and cannot be the runner.
 */
final class CallLanes {
    /** Until then a later call does better to wait, and to become the runner itself. */
    private static final Duration ALONE = Duration.ofSeconds(1);

    /** It starts no other call's request this near its end, which would cut that short. */
    private static final Duration LAST_CALL = Duration.ofSeconds(5);

    /** What a slow link is taken to carry: 128 kbit/s. */
    private static final long BYTES_PER_SECOND = 16_000;

    private final Operation target;
    private final Duration maxTime;

    /** The newest operation of each lane that a later call waits for. */
    private final Map<Lane, Long> laterCalls = new LinkedHashMap<>();

    private long lastIdSeen;
    private @Nullable Instant began;
    private @Nullable Instant opensAt;

    CallLanes(Operation target, Duration maxTime) {
        this.target = target;
        this.maxTime = maxTime;
        lastIdSeen = target.id();
    }

    /**
     * Whether the lane's next operation is older than a call's own, and too large to be sure of within {@code time}.
     */
    static boolean isBehindAnUpload(Transaction transaction, LaneState lane, long ownId, Duration time) {
        if (lane.isEmpty() || lane.next() >= ownId) {
            return false;
        }
        long bytes = transaction
                .operations()
                .find(lane.next())
                .map(next -> next.content().bodyOrEmpty().length())
                .orElse(0L);
        return bytes > BYTES_PER_SECOND * Math.max(1, time.toSeconds());
    }

    /** Those that it serves now, its own first. */
    List<LaneState> toServe(StepContext step, Collection<Claim> inFlight) {
        began = requireNonNullElse(began, step.now());
        Duration left = Duration.between(step.now(), began.plus(maxTime));
        List<LaneState> lanes = new ArrayList<>();
        addUpTo(target.id(), target.lane(), step, left, lanes);

        boolean waitsForServer = Claim.anyOf(target.lane(), inFlight);
        boolean isEarly = step.now().isBefore(began.plus(ALONE));
        boolean isLate = left.compareTo(Durations.shorter(LAST_CALL, maxTime.dividedBy(2))) <= 0;
        opensAt = waitsForServer && isEarly ? began.plus(ALONE) : null;
        if (waitsForServer && !isEarly && !isLate) {
            noteLaterCalls(step.transaction());
            laterCalls.forEach((lane, id) -> addUpTo(id, lane, step, left, lanes));
            // This call cannot end before those requests do, so it leaves a server that is in trouble alone.
            lanes.removeIf(lane -> isInTrouble(step, lane));
        }
        return lanes;
    }

    /** When it will begin to serve later calls; null unless it is waiting for that. */
    @Nullable
    Instant opensAt() {
        return opensAt;
    }

    private void noteLaterCalls(Transaction transaction) {
        laterCalls.putAll(transaction.receipts().awaitedAfter(lastIdSeen));
        lastIdSeen = transaction.meta().lastId();
    }

    private static void addUpTo(long id, Lane name, StepContext step, Duration left, List<LaneState> lanes) {
        LaneState lane = step.transaction().lanes().of(name);
        if (!lane.isEmpty() && lane.next() <= id && !isBehindAnUpload(step.transaction(), lane, id, left)) {
            lanes.add(lane);
        }
    }

    private static boolean isInTrouble(StepContext step, LaneState lane) {
        return step.transaction()
                        .destinations()
                        .health(lane.destination())
                        .streak()
                        .since()
                != null;
    }
}
