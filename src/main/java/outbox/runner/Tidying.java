package outbox.runner;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.store.Store;
import outbox.util.Clock;
import outbox.util.Durations;

/**
 * When a runner tidies its store: soon after deliveries, and when what {@code keep_delivered} has kept is due to go.
 */
final class Tidying {
    private static final Duration WHEN_IDLE = Duration.ofMillis(250);
    private static final Duration WHEN_BUSY = Duration.ofSeconds(30);
    private static final Duration AUDIT_EVERY = Duration.ofHours(1);

    /** Kept operations that fall due one after another go together, since each tidy costs syncs. */
    private static final Duration BETWEEN_RELEASES = Duration.ofSeconds(5);

    private final Store store;
    private final Clock clock;

    // These are uptimes.
    private Duration auditAt;
    private Duration lastDelivery = Duration.ZERO;
    private @Nullable Duration untidySince;
    private @Nullable Duration releaseAt;

    Tidying(Store store, Clock clock) {
        this.store = store;
        this.clock = clock;
        auditAt = clock.uptime().plus(AUDIT_EVERY);
    }

    void auditIfDue() {
        if (clock.hasReached(auditAt)) {
            auditAt = clock.uptime().plus(AUDIT_EVERY);
            store.auditIfDue();
            untidySince = requireNonNullElse(untidySince, clock.uptime());
        }
    }

    void noteDelivery() {
        lastDelivery = clock.uptime();
        untidySince = requireNonNullElse(untidySince, lastDelivery);
    }

    boolean isTidy() {
        return untidySince == null;
    }

    /** How long it is until a tidy is due, which may be negative; null if none will be. */
    @Nullable
    Duration dueIn(boolean busy) {
        Duration at = releaseAt;
        if (untidySince != null) {
            at = untidySince.plus(WHEN_BUSY);
            if (!busy) {
                at = Durations.shorter(at, lastDelivery.plus(WHEN_IDLE));
            }
        }
        return at == null ? null : at.minus(clock.uptime());
    }

    void tidy() {
        untidySince = null;
        releaseAt = null;
        store.tidy();
    }

    /** For a runner that stays: at its start, after a tidy, and after a jump of the clock. */
    void planRelease() {
        releaseAt = store.read(transaction -> transaction.retention().nextRelease())
                .map(due -> Collections.max(List.of(BETWEEN_RELEASES, Duration.between(clock.now(), due))))
                .map(clock.uptime()::plus)
                .orElse(null);
    }
}
