package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import outbox.model.LaneState;
import outbox.model.Operation;
import outbox.util.Durations;

/**
 * When a run for one operation, as by {@code send}, also serves other lanes. It leaves them alone at first, so that it
 * is as quick as its own server. But it has turned other runs away, so it must not hold their work up for long.
 */
final class OwnLaneFirst {
    private static final Duration ALONE = Duration.ofSeconds(5);

    /** Once newer operations have come, for which someone may be waiting. */
    private static final Duration ALONE_IN_COMPANY = Duration.ofSeconds(1);

    /** It starts no other lane's request this near its end, which would cut that short. */
    private static final Duration LAST_CALL = Duration.ofSeconds(5);

    private final Operation target;
    private final Duration maxTime;
    private @Nullable Instant began;
    private @Nullable Instant opensAt;
    private boolean open;

    OwnLaneFirst(Operation target, Duration maxTime) {
        this.target = target;
        this.maxTime = maxTime;
    }

    /** Works out whether other lanes are served now. Says whether that has just begun. */
    boolean update(StepContext step, Collection<Claim> inFlight) {
        began = requireNonNullElse(began, step.now());
        boolean inCompany = step.transaction().meta().lastId() > target.id();
        Instant from = began.plus(inCompany ? ALONE_IN_COMPANY : ALONE);
        Instant until = began.plus(maxTime).minus(Durations.shorter(LAST_CALL, maxTime.dividedBy(2)));
        boolean waitsForServer = Claim.anyOf(target.lane(), inFlight);
        boolean wasOpen = open;
        opensAt = waitsForServer && step.now().isBefore(from) ? from : null;
        open = waitsForServer && opensAt == null && step.now().isBefore(until);
        return open && !wasOpen;
    }

    boolean servesOthers() {
        return open;
    }

    /** When it will serve others; null unless it is waiting for that. */
    @Nullable
    Instant opensAt() {
        return opensAt;
    }

    /** Its own lane, if the target or one before it is next there; otherwise null. */
    @Nullable
    LaneState ownLane(StepContext step) {
        LaneState lane = step.transaction().lanes().of(target.lane());
        return !lane.isEmpty() && lane.next() <= target.id() ? lane : null;
    }
}
