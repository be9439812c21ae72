package outbox.intake;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import outbox.util.Failure;

/** What became of a new operation. */
public sealed interface EnqueueResult {
    /**
     * It is durable.
     *
     * @param repeat its key was known, and the id is that of the first
     * @param dropped how many older operations {@code drop-oldest} took to make room
     * @param conflict why its substitute was stored in its place; null if it was not
     */
    record Stored(
            long id,
            String key,
            boolean repeat,
            int dropped,
            @Nullable Failure conflict) implements EnqueueResult {}

    record Refused(Failure failure) implements EnqueueResult {}

    /** The same operation was stored before, and then removed undelivered. Those after it may go on. */
    record Discarded(long id, String key) implements EnqueueResult {}

    /** Throws the refusal, if it is one. */
    default Stored orThrow(UnaryOperator<Failure> explain) {
        if (this instanceof Refused refused) {
            throw explain.apply(refused.failure);
        }
        if (this instanceof Discarded old) {
            throw explain.apply(new Failure(
                    Failure.Type.CONFLICT,
                    "the key \"" + old.key + "\" belongs to #" + old.id
                            + ", which was discarded, so this was not stored; --force stores it again"));
        }
        return (Stored) this;
    }
}
