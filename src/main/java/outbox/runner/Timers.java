package outbox.runner;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import outbox.model.Destination;

/** When each destination that was passed over is worth another look. */
final class Timers {
    private final Map<Destination, Instant> byDestination = new HashMap<>();
    private final NavigableMap<Instant, Set<Destination>> byTime = new TreeMap<>();

    /** In place of its last. Null only cancels that. */
    void set(Destination destination, @Nullable Instant time) {
        Instant last = byDestination.remove(destination);
        if (last != null) {
            byTime.computeIfPresent(last, (any, due) -> due.remove(destination) && due.isEmpty() ? null : due);
        }
        if (time != null) {
            byDestination.put(destination, time);
            byTime.computeIfAbsent(time, any -> new LinkedHashSet<>()).add(destination);
        }
    }

    @Nullable
    Instant next() {
        return byTime.isEmpty() ? null : byTime.firstKey();
    }

    List<Destination> due(Instant now) {
        if (byTime.isEmpty()) {
            return List.of();
        }
        List<Destination> due = new ArrayList<>();
        byTime.headMap(now, true).values().forEach(due::addAll);
        return due;
    }
}
