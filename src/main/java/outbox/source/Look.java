package outbox.source;

import java.util.ArrayList;
import java.util.List;
import outbox.model.Event;

/**
 * What a look at a source has found.
 *
 * @param hasMore another look would store more at once
 * @param lacksRoom something waits at its source until deliveries make room for it
 * @param faults all that last. A fault that a later look leaves out has cleared.
 */
public record Look(boolean hasMore, boolean lacksRoom, List<Event.Fault> faults) {
    public static final Look NOTHING = new Look(false, false, List.of());
    public static final Look MORE = new Look(true, false, List.of());
    public static final Look NO_ROOM = new Look(false, true, List.of());

    public static Look at(Event.Fault fault) {
        return new Look(false, false, List.of(fault));
    }

    public Look and(Look other) {
        List<Event.Fault> all = new ArrayList<>(faults);
        all.addAll(other.faults);
        return new Look(hasMore || other.hasMore, lacksRoom || other.lacksRoom, all);
    }
}
