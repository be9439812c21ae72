package outbox.log;

import java.util.List;

/** The command that is using the store, as far as the log must know it. */
public final class Caller {
    private final String user;
    private final String call;
    private volatile List<Topic> shown = List.of();

    /** {@code call} differs from one command to the next, so that each gets entries of its own. */
    public Caller(String user, String call) {
        this.user = user;
        this.call = call;
    }

    /** It shows nothing to anyone. */
    public static Caller unknown() {
        return new Caller("unknown", "");
    }

    /**
     * Says which of the things that it causes the command prints itself. No run then tells of them again. A fault here
     * is a destination's: that of a source is always left to a run.
     */
    public void shows(Topic... topics) {
        shown = List.of(topics);
    }

    boolean isShown(Topic topic) {
        return shown.contains(topic);
    }

    String user() {
        return user;
    }

    String call() {
        return call;
    }
}
