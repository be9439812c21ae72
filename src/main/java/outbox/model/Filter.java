package outbox.model;

import java.time.Instant;
import java.util.Map;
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
        @Nullable Instant after,
        Search search) {
    /**
     * The part of a filter that looks into errors and URLs.
     *
     * @param texts plain text that the last error or the URL must contain
     * @param kindUrls by kind, the URL that the config puts before an operation's path
     */
    public record Search(Set<ErrorGroup> errors, Set<String> texts, Map<String, String> kindUrls) {
        public static final Search NONE = new Search(Set.of(), Set.of(), Map.of());

        /** {@code group} is null for an operation that is not parked. */
        public boolean takes(@Nullable ErrorGroup group) {
            return errors.isEmpty() || (group != null && errors.contains(group));
        }

        public boolean takesErrorOf(Operation operation) {
            return errors.isEmpty() || takes(ErrorGroup.of(operation));
        }
    }

    public static final Set<State> UNFINISHED = Set.of(State.PENDING, State.IN_FLIGHT, State.PARKED);

    public static Filter of(Set<State> states) {
        return new Filter(states, Set.of(), Set.of(), Set.of(), Set.of(), null, null, Search.NONE);
    }

    public Filter in(State state) {
        return new Filter(Set.of(state), kinds, groups, reasons, statuses, before, after, search);
    }
}
