package outbox.model;

import java.util.List;

/**
 * What a destination's replies look like, by which an impostor's can be told from them.
 *
 * @param types of its last few different successes, separated by spaces
 * @param portal what answers in its place; empty if nothing does
 */
public record Appearance(String types, String portal) {
    public static final Appearance UNKNOWN = new Appearance("", "");

    private static final int KEPT = 4;

    public boolean knows(String type) {
        return List.of(types.split(" ", -1)).contains(type);
    }

    public Appearance after(Outcome outcome) {
        if (outcome.is(Outcome.Mark.SILENT)) {
            return outcome.is(Outcome.Mark.PORTAL) ? new Appearance(types, outcome.look()) : this;
        }
        if (outcome.type() != Outcome.Type.DONE || outcome.look().isEmpty() || knows(outcome.look())) {
            return portal.isEmpty() ? this : new Appearance(types, "");
        }
        List<String> all = List.of((outcome.look() + " " + types).strip().split(" ", -1));
        return new Appearance(String.join(" ", all.subList(0, Math.min(KEPT, all.size()))), "");
    }
}
