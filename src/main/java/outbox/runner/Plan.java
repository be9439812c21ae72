package outbox.runner;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.config.OnReply;
import outbox.model.Operation;

/**
 * What one run is to do.
 *
 * @param kinds only these kinds; empty for all
 * @param target the run is for a call that waits for this operation; see {@link CallLanes}
 * @param limit how many operations to try
 * @param maxTime when to stop; null for never
 */
public record Plan(
        Mode mode,
        Set<String> kinds,
        @Nullable Operation target,
        long limit,
        int parallel,
        @Nullable Duration maxTime) {
    public enum Mode {
        /** Tries what is due at the start once each. */
        ONCE,
        /** Waits through backoffs and leases. */
        DRAIN,
        /** Stays, and lets batches fill. */
        WATCH
    }

    public static final int PARALLEL = 8;

    public static Plan of(Mode mode) {
        return new Plan(mode, Set.of(), null, Long.MAX_VALUE, PARALLEL, null);
    }

    public boolean isResident() {
        return mode == Mode.WATCH;
    }

    /** With the kinds of their {@code on_reply} calls; empty for all. */
    public Set<String> coveredKinds() {
        Set<String> covered = new HashSet<>(kinds);
        for (String kind : kinds) {
            covered.add(OnReply.kindOfCalls(kind));
        }
        return covered;
    }

    public boolean covers(String kind) {
        return kinds.isEmpty() || kinds.contains(kind) || kinds.contains(OnReply.ownerOf(kind));
    }

    /** How long requests in flight get once the run stops. */
    Duration grace() {
        if (target != null) {
            return Duration.ZERO;
        }
        return Duration.ofMillis(isResident() ? 9500 : 5000);
    }
}
