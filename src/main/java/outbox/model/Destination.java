package outbox.model;

import org.jspecify.annotations.Nullable;

/** The unit of being reachable. An empty origin stands for wherever the kind's config points when sending. */
public record Destination(String kind, String origin) {
    // Written out for the reason given in Lane.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Destination that && kind.equals(that.kind) && origin.equals(that.origin);
    }

    @Override
    public int hashCode() {
        return 31 * kind.hashCode() + origin.hashCode();
    }

    /** The kind, and the origin too unless the kind's name already says it. */
    public String name() {
        return origin.isEmpty() || origin.endsWith("://" + kind) ? kind : kind + " (" + origin + ")";
    }
}
