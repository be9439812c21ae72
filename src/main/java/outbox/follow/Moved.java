package outbox.follow;

/** A file was renamed or cut during a look, so what the look has worked out is void. The next one starts afresh. */
final class Moved extends RuntimeException {
    private static final long serialVersionUID = 1L;
}
