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

    /** Throws the refusal, if it is one. */
    default Stored orThrow(UnaryOperator<Failure> explain) {
        if (this instanceof Refused refused) {
            throw explain.apply(refused.failure);
        }
        return (Stored) this;
    }
}
