package outbox.runner;

import org.jspecify.annotations.Nullable;
import outbox.model.Operation;

/**
 * What one run is to do.
 *
 * @param kind only this kind
 * @param target only this operation, and those before it in its lane
 * @param limit how many operations to try
 */
public record Plan(
        Mode mode, @Nullable String kind, @Nullable Operation target, long limit, int parallel) {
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
        return new Plan(mode, null, null, Long.MAX_VALUE, PARALLEL);
    }

    boolean covers(String other) {
        return kind == null || kind.equals(other);
    }
}
