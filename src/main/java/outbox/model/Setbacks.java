package outbox.model;

/**
 * An operation's failures since it was enqueued or retried, whether or not they spent attempts.
 *
 * @param epoch its destination's, at the last one
 * @param doubt what the last one left open, if it was a refusal
 */
public record Setbacks(int count, long epoch, Doubt doubt) {
    public static final Setbacks NONE = new Setbacks(0, 0, Doubt.NONE);

    public enum Doubt {
        NONE,
        /** It parks as soon as another is accepted, unless the next ones are refused too. */
        SUSPECT,
        /** It parks only if it is refused again after another was accepted. */
        DOUBTED
    }

    public boolean refused() {
        return doubt != Doubt.NONE;
    }
}
