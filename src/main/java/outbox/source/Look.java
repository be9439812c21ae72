package outbox.source;

import java.util.ArrayList;
import java.util.List;
import outbox.model.Event;

/**
 * What a look at a source has found.
 *
 * @param hasMore another look would store more at once
 * @param holds what waits at its source until there is room for it
 * @param faults all that last. A fault that a later look leaves out has cleared.
 */
public record Look(boolean hasMore, List<Hold> holds, List<Event.Fault> faults) {
    public static final Look NOTHING = new Look(false, List.of(), List.of());
    public static final Look MORE = new Look(true, List.of(), List.of());

    public static Look at(Event.Fault fault) {
        return at(List.of(fault));
    }

    public static Look at(List<Event.Fault> faults) {
        return new Look(false, List.of(), faults);
    }

    public static Look at(Hold hold) {
        return new Look(false, List.of(hold), List.of());
    }

    public boolean lacksRoom() {
        return !holds.isEmpty();
    }

    public Look and(Look other) {
        return new Look(hasMore || other.hasMore, both(holds, other.holds), both(faults, other.faults));
    }

    private static <T> List<T> both(List<T> first, List<T> second) {
        List<T> all = new ArrayList<>(first);
        all.addAll(second);
        return all;
    }
}
