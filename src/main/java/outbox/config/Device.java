package outbox.config;

import outbox.util.Failure;

/** The key {@code device}: what status, reports, notices and stamps call this machine. */
public record Device(SecretSource source) {
    private static final int MOST_CHARS = 200;

    /** Refuses what cannot be a name, without repeating it: a wrong source may have given a secret. */
    public static String checkName(String name) {
        if (name.isBlank() || name.length() > MOST_CHARS || name.chars().anyMatch(Character::isISOControl)) {
            throw Failure.config("must be one line of 1 to " + MOST_CHARS + " characters");
        }
        return name;
    }
}
