package outbox.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a destination's replies look like, by which an impostor's can be told from them.
 *
 * @param types of its last few different successes, separated by spaces
 * @param portal the likeness of what seems to answer in its place; empty if nothing does
 * @param suspectedBy the operation that got that reply. The suspicion lasts only while that operation waits.
 */
public record Appearance(String types, String portal, long suspectedBy) {
    public static final Appearance UNKNOWN = new Appearance("", "", 0);

    // The types of pages and of redirects begin with these.
    public static final String PAGE = "page";
    public static final String REDIRECT = "redirect";

    private static final int KEPT = 4;

    /** {@code suspicion} is from {@link #suspicion}. */
    public static Appearance of(String types, String suspicion) {
        String[] parts = suspicion.split(" ", 2);
        return parts.length == 2 && parts[1].matches("\\d{1,18}")
                ? new Appearance(types, parts[0], Long.parseLong(parts[1]))
                : new Appearance(types, "", 0);
    }

    public String suspicion() {
        return portal.isEmpty() ? "" : portal + " " + suspectedBy;
    }

    public boolean knows(String type) {
        return List.of(types.split(" ", -1)).contains(type);
    }

    /** Whether it has said yes with a page or by way of a redirect, as the handler of a form does. */
    public boolean handlesForms() {
        return Stream.of(types.split(" ", -1)).anyMatch(type -> type.startsWith(PAGE) || type.startsWith(REDIRECT));
    }

    public Appearance unsuspected() {
        return new Appearance(types, "", 0);
    }

    /** After an attempt of the operation {@code id}. */
    public Appearance after(Outcome outcome, long id) {
        if (outcome.is(Outcome.Mark.PORTAL) && !outcome.look().isEmpty()) {
            return new Appearance(types, outcome.look(), id);
        }
        if (outcome.is(Outcome.Mark.SILENT)) {
            return this;
        }
        if (outcome.type() != Outcome.Type.DONE || outcome.look().isEmpty() || knows(outcome.look())) {
            return unsuspected();
        }
        List<String> all = List.of((outcome.look() + " " + types).strip().split(" ", -1));
        return new Appearance(String.join(" ", all.subList(0, Math.min(KEPT, all.size()))), "", 0);
    }
}
