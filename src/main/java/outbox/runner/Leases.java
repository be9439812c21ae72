package outbox.runner;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import outbox.model.Deadline;
import outbox.model.Lane;
import outbox.store.tables.Writer;

/** Keeps a runner's own leases alive, and takes back those of runners that died. */
record Leases(StepContext step, Plan plan, Map<Lane, Claim> inFlight) {
    /** Returns when the first of those that are left ends. */
    @Nullable
    Instant reclaim() {
        Predicate<Lane> orphaned = lane -> plan.covers(lane.kind()) && !inFlight.containsKey(lane);
        return LeaseReclaim.run(step.transaction(), step.config(), step.now(), false, orphaned)
                .nextExpiry();
    }

    /** Returns when to do it again. */
    @Nullable
    Instant renew() {
        Writer writer = step.transaction().writer();
        for (Claim claim : inFlight.values()) {
            if (writer.holds(claim.operation())) {
                writer.renew(
                        claim.operation(),
                        Deadline.after(step.now(), claim.config().retryPolicy().lease()));
            }
        }
        return firstHalfway(inFlight.values());
    }

    /** {@code planned} is for the attempts that were in flight before {@code fresh} were claimed. */
    @Nullable
    Instant nextRenewal(@Nullable Instant planned, List<Claim> fresh) {
        boolean anyOlder = inFlight.size() > fresh.size();
        return Deadline.sooner(anyOlder ? planned : null, firstHalfway(fresh));
    }

    private @Nullable Instant firstHalfway(Collection<Claim> claims) {
        Instant first = null;
        for (Claim claim : claims) {
            long lease = claim.config().retryPolicy().lease().toMillis();
            first = Deadline.sooner(first, step.now().plusMillis(lease / 2));
        }
        return first;
    }
}
