package outbox.gateway;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.policy.Eligibility;
import outbox.runner.Blocker;
import outbox.runner.Prospect;
import outbox.source.SourceContext;
import outbox.util.Clock;

/**
 * Has a kind that is backing off tried again soon after each write, since the link may be back. However busy the
 * program, that costs a dead server only one request in {@link #GAP}.
 */
final class Probes {
    private static final Duration GAP = Duration.ofSeconds(10);

    private final SourceContext context;

    /** The newest write that no probe has followed; zero for none. */
    private long askedBy;

    /** An uptime; null before the first probe. */
    private @Nullable Duration nextAt;

    Probes(SourceContext context) {
        this.context = context;
    }

    synchronized void ask(long id, StoreConfig config) {
        askedBy = id;
        allowIfDue(config);
    }

    synchronized void allowIfDue(StoreConfig config) {
        Clock clock = context.clock();
        if (askedBy == 0 || (nextAt != null && !clock.hasReached(nextAt))) {
            return;
        }
        long id = askedBy;
        askedBy = 0;
        Instant now = clock.now();
        if (context.store().read(transaction -> isBackingOff(new Prospect(transaction, config, now, id), now))) {
            nextAt = clock.uptime().plus(GAP);
            context.store().write(transaction -> {
                new Prospect(transaction, config, now, id).liftBackoffs();
                return true;
            });
            context.wakeRunner().run();
        }
    }

    private static boolean isBackingOff(Prospect prospect, Instant now) {
        return prospect.target()
                .flatMap(prospect::blocker)
                .filter(blocker -> blocker.cause() == Eligibility.Cause.UNAVAILABLE
                        || blocker.cause() == Eligibility.Cause.BACKOFF)
                .map(Blocker::until)
                .filter(now::isBefore)
                .isPresent();
    }
}
