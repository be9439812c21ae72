package outbox.model;

import java.util.Map;

/** The paused kinds, each with whether its intake is paused too. The empty kind stands for all. */
public record Pauses(Map<String, Boolean> kinds) {
    public boolean stopSending(String kind) {
        return kinds.containsKey("") || kinds.containsKey(kind);
    }

    public boolean stopIntake(String kind) {
        return kinds.getOrDefault("", false) || kinds.getOrDefault(kind, false);
    }
}
