package outbox.source;

import java.nio.file.Path;

/**
 * Input that waits at its source, because the store does not take it.
 *
 * @param place the folder or pattern, as the config gives it
 * @param bytes the size of what is next; zero if that is not known
 */
public record Hold(String kind, Path place, long bytes) {
    private static final String NAME_START = "the input of ";

    static boolean isSourceOfAHold(String source) {
        return source.startsWith(NAME_START);
    }

    /** Its name among the faults. */
    String source() {
        return NAME_START + kind + " (" + place + ")";
    }
}
