package outbox.transport;

import java.time.Duration;
import outbox.model.Cause;
import outbox.model.Outcome;
import outbox.util.Failure;

/** Something on our side stopped a request before any of it left. The message holds no secret. */
public final class NotSent extends Exception {
    private static final long serialVersionUID = 1L;

    private final transient Outcome outcome;

    public NotSent(String message) {
        this(Outcome.Type.UNAVAILABLE, message);
    }

    public NotSent(String message, Duration retryAfter) {
        this(message, Outcome.unreachable(message).withRetryAfter(retryAfter));
    }

    /** Something that the request needs, such as a token, got no reply. */
    public NotSent(String message, Cause cause) {
        this(message, Outcome.unreachable(message).because(cause));
    }

    public NotSent(Outcome.Type type, String message) {
        this(message, Outcome.of(type, message, Outcome.Mark.SILENT));
    }

    private NotSent(String message, Outcome outcome) {
        super(message);
        this.outcome = outcome;
    }

    /** The operation must not be sent as it is. */
    public static NotSent invalid(String message) {
        return new NotSent(message, Outcome.of(Outcome.Type.REJECTED, message, Outcome.Mark.INVALID));
    }

    public Outcome outcome() {
        return outcome.saying(Failure.cause(this));
    }
}
