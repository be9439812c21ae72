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
    private final Duration retryAfter;

    public NotSent(String message) {
        this(message, Duration.ZERO);
    }

    public NotSent(String message, Duration retryAfter) {
        super(message);
        type = Outcome.Type.UNAVAILABLE;
        this.retryAfter = retryAfter;
    }

    public NotSent(Outcome.Type type, String message) {
        super(message);
        this.type = type;
        retryAfter = Duration.ZERO;
    }

    public Outcome outcome() {
        return new Outcome(type, null, Failure.cause(this), Body.EMPTY, retryAfter, Set.of(Outcome.Mark.SILENT));
    }
}
