package outbox.intake;

import outbox.util.Failure;

/** What became of a draft. */
public sealed interface EnqueueResult {
    /**
     * It is durable.
     *
     * @param repeat its key was known, and the id is that of the first
     * @param dropped how many older operations {@code drop-oldest} took to make room
     */
    record Stored(long id, String key, boolean repeat, int dropped) implements EnqueueResult {}

    record Refused(Failure failure) implements EnqueueResult {}
}
