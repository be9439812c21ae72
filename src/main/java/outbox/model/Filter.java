package outbox.model;

import java.time.Instant;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which operations a listing or a bulk change means. An operation must match one value of each set. An empty set, other
 * than {@code states}, or a null time matches all.
 *
 * @param before compared with the last attempt, or the enqueue where there was none; so is {@code after}
 */
public record Filter(
        Set<State> states,
        Set<String> kinds,
        Set<String> groups,
        Set<Reason> reasons,
        Set<Integer> statuses,
        @Nullable Instant before,
        @Nullable Instant after) {
    public static final Set<State> UNFINISHED = Set.of(State.PENDING, State.IN_FLIGHT, State.PARKED);

    public static Filter of(Set<State> states) {
        return new Filter(states, Set.of(), Set.of(), Set.of(), Set.of(), null, null);
    }
}
