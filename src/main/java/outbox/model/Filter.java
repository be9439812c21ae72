package outbox.model;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which operations a listing or a bulk change means. A null matches all.
 *
 * @param before compared with the last attempt, or the enqueue where there was none; so is {@code after}
 */
public record Filter(
        Set<State> states,
        @Nullable String kind,
        @Nullable String group,
        @Nullable Reason reason,
        @Nullable Integer status,
        @Nullable Instant before,
        @Nullable Instant after) {
    public static final Set<State> UNFINISHED = Set.of(State.PENDING, State.IN_FLIGHT, State.PARKED);

    public static Filter of(Set<State> states) {
        return new Filter(states, null, null, null, null, null, null);
    }
}
