package outbox.model;

import org.jspecify.annotations.Nullable;

/** The unit of order. The group is empty when none was given. */
public record Lane(String kind, String group) {
    // Written out because the generated versions link method handles, which slows start-up.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Lane lane && kind.equals(lane.kind) && group.equals(lane.group);
    }

    @Override
    public int hashCode() {
        return 31 * kind.hashCode() + group.hashCode();
    }
}
