package outbox.model;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import outbox.body.Body;
import outbox.util.Numbers;

/**
 * How far an upload in pieces has got.
 *
 * @param done the bytes that the server has
 * @param losses how often the server has lost some of those
 * @param state the transport's own; empty while the server knows of no upload
 */
public record Checkpoint(long done, long losses, String state) {
    public static final Checkpoint NONE = new Checkpoint(0, 0, "");

    /** One that fails its checksum is none, and the upload starts again. */
    public static Checkpoint parse(String text) {
        String[] parts = text.split(" ", 4);
        if (parts.length < 4
                || !Numbers.isDigits(parts[1] + parts[2])
                || !parts[0].equals(sum(text.substring(parts[0].length())))) {
            return NONE;
        }
        return new Checkpoint(Long.parseLong(parts[1]), Long.parseLong(parts[2]), parts[3]);
    }

    public String text() {
        String rest = " " + done + " " + losses + " " + state;
        return sum(rest) + rest;
    }

    public Checkpoint at(long newDone, String newState) {
        return new Checkpoint(newDone, losses + (newDone < done ? 1 : 0), newState);
    }

    /** The first three words of the state, which are all that an abort needs. */
    public String handle() {
        return Stream.of(state.split(" ", 4)).limit(3).collect(Collectors.joining(" "));
    }

    private static String sum(String text) {
        return String.valueOf(Body.of(text).checksum());
    }
}
