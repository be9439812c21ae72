package outbox.model;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import outbox.body.Body;

/**
 * How far an upload in pieces has got.
 *
 * @param done the bytes that the server has
 * @param losses how often some of those have had to be sent again
 * @param restarts how many uploads were created for the operation and then given up. It never goes down.
 * @param state the transport's own; empty while the server knows of no upload
 */
public record Checkpoint(long done, long losses, long restarts, Ending ending, String state) {
    /**
     * What is known of the request that completes the upload.
     *
     * @param within an attempt may complete the upload only if no more than this many bytes are left
     * @param answered the server has answered the last piece, or may have, so having every byte is no sign of success
     * @param afterDoubt the operation may have been applied before this upload began, which no progress can rule out
     */
    public record Ending(long within, boolean answered, boolean afterDoubt) {}

    public static final Checkpoint NONE = new Checkpoint(0, 0, 0, new Ending(0, false, false), "");

    /** Release 0.2.0 stored no ending, so its last piece, of at most 1 MiB, may have been answered. */
    private static final Ending OLD_ENDING = new Ending(1 << 20, true, false);

    private static final Pattern TEXT = Pattern.compile(
            "(?<sum>\\d+)(?<rest> (?<done>\\d{1,18}) (?<losses>\\d{1,18})"
                    + "(?:,(?<restarts>\\d{1,18}),(?<within>\\d{1,19}),(?<answered>true|false)(?<doubt>,doubt)?)? (?<state>.*))",
            Pattern.DOTALL);

    /** One that fails its checksum is none, and the upload starts again. */
    public static Checkpoint parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches() || !parts.group("sum").equals(sum(parts.group("rest")))) {
            return NONE;
        }
        long done = Long.parseLong(parts.group("done"));
        long losses = Long.parseLong(parts.group("losses"));
        if (parts.group("restarts") == null) {
            return new Checkpoint(done, losses, 0, OLD_ENDING, parts.group("state"));
        }
        Ending ending = new Ending(
                Long.parseLong(parts.group("within")),
                Boolean.parseBoolean(parts.group("answered")),
                parts.group("doubt") != null);
        return new Checkpoint(done, losses, Long.parseLong(parts.group("restarts")), ending, parts.group("state"));
    }

    public String text() {
        String rest = " " + done + " " + losses + "," + restarts + "," + ending.within + "," + ending.answered
                + (ending.afterDoubt ? ",doubt " : " ") + state;
        return sum(rest) + rest;
    }

    public Checkpoint at(long newDone, String newState) {
        return new Checkpoint(newDone, losses + (newDone < done ? 1 : 0), restarts, ending, newState);
    }

    /** The upload is given up, and the next attempt creates another. */
    public Checkpoint restarted() {
        return new Checkpoint(0, losses + (done > 0 ? 1 : 0), restarts + 1, NONE.ending, "");
    }

    public Checkpoint withoutLosses() {
        return new Checkpoint(done, 0, restarts, ending, state);
    }

    public Checkpoint endingWithin(long bytes) {
        return new Checkpoint(done, losses, restarts, new Ending(bytes, ending.answered, ending.afterDoubt), state);
    }

    public Checkpoint withLastPieceAnswered(boolean answered) {
        return new Checkpoint(done, losses, restarts, new Ending(ending.within, answered, ending.afterDoubt), state);
    }

    public Checkpoint afterDoubt() {
        return new Checkpoint(done, losses, restarts, new Ending(ending.within, ending.answered, true), state);
    }

    /** Whether the server knows of the upload. */
    public boolean isCreated() {
        return !state.isEmpty();
    }

    /** Whether an attempt that begins here may complete a body of this length. */
    public boolean mayComplete(long length) {
        return length - done <= ending.within;
    }

    /** Whether the last piece of a body of this length may have left from here, with no answer since. */
    public boolean mayAwaitLastReply(long length) {
        return mayComplete(length) && !ending.answered;
    }

    /** The first three words of the state, which are all that an abort needs. */
    public String handle() {
        return Stream.of(state.split(" ", 4)).limit(3).collect(Collectors.joining(" "));
    }

    private static String sum(String text) {
        return String.valueOf(Body.of(text).checksum());
    }
}
