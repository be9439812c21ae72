package outbox.model;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.util.Labels;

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

    /** Takes the values of {@link #arguments} as ?1 to ?7. */
    public static final String MATCHES = """
            instr(?1, state) AND (?2 IS NULL OR kind = ?2) AND (?3 IS NULL OR grp = ?3)
            AND (?4 IS NULL OR parked_reason = ?4) AND (?5 IS NULL OR last_status = ?5)
            AND (?6 IS NULL OR coalesce(last_attempt_at, enqueued_at) <= ?6)
            AND (?7 IS NULL OR coalesce(last_attempt_at, enqueued_at) > ?7)
            """;

    public static Filter of(Set<State> states) {
        return new Filter(states, null, null, null, null, null, null);
    }

    public @Nullable Object[] arguments(Object... more) {
        StringBuilder labels = new StringBuilder();
        for (State state : states) {
            labels.append(Labels.of(state)).append(' ');
        }
        List<@Nullable Object> all =
                new ArrayList<>(Arrays.asList(labels.toString(), kind, group, reason, status, before, after));
        all.addAll(List.of(more));
        return all.toArray();
    }
}
