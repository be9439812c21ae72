package outbox.transport;

import java.time.Duration;
import java.util.Set;
import outbox.body.Body;
import outbox.model.Outcome;
import outbox.util.Failure;

/** Something on our side stopped a request before any of it left. The message holds no secret. */
public final class NotSent extends Exception {
    private static final long serialVersionUID = 1L;

    private final Outcome.Type type;
    private final Outcome.Mark mark;
    private final Duration retryAfter;

    public NotSent(String message) {
        this(message, Duration.ZERO);
    }

    public NotSent(String message, Duration retryAfter) {
        this(message, Outcome.Type.UNAVAILABLE, Outcome.Mark.SILENT, retryAfter);
    }

    public NotSent(Outcome.Type type, String message) {
        this(message, type, Outcome.Mark.SILENT, Duration.ZERO);
    }

    private NotSent(String message, Outcome.Type type, Outcome.Mark mark, Duration retryAfter) {
        super(message);
        this.type = type;
        this.mark = mark;
        this.retryAfter = retryAfter;
    }

    /** The operation must not be sent as it is. */
    public static NotSent invalid(String message) {
        return new NotSent(message, Outcome.Type.REJECTED, Outcome.Mark.INVALID, Duration.ZERO);
    }

    public Outcome outcome() {
        return new Outcome(type, null, Failure.cause(this), Body.EMPTY, retryAfter, Set.of(mark));
    }
}
