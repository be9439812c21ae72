package outbox.model;

/**
 * An operation's failures since it was enqueued or retried, whether or not they spent attempts.
 *
 * @param judgedBy the number that its destination gave the one by which it is to be judged; zero for none
 */
public record Failures(int count, long judgedBy) {
    public static final Failures NONE = new Failures(0, 0);

    public boolean any() {
        return count > 0;
    }
}
