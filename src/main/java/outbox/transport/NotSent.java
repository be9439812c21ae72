package outbox.transport;

/** Something on our side stopped a request before any of it left. The message holds no secret. */
public final class NotSent extends Exception {
    private static final long serialVersionUID = 1L;

    public NotSent(String message) {
        super(message);
    }
}
