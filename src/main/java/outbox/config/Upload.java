package outbox.config;

import outbox.body.Body;
import outbox.request.Content;

/** The protocols for sending a body in pieces. */
public enum Upload {
    TUS,
    S3;

    public static final long TUS_PIECE = 1 << 20;
    private static final long SMALLEST_TUS_PIECE = 64 << 10;
    private static final long SMALLEST_PART = 5 << 20;
    private static final long MOST_PARTS = 10_000;

    /**
     * The most that one attempt sends of a body of this length. Only tus can fit a piece to the {@code room} in a
     * budget.
     */
    public long piece(long length, long room) {
        return this == TUS
                ? Math.max(SMALLEST_TUS_PIECE, Math.min(TUS_PIECE, room))
                : Math.max(SMALLEST_PART, (length + MOST_PARTS - 1) / MOST_PARTS);
    }

    /** Any other request goes as it is. */
    public boolean takes(Content content) {
        Body body = content.body();
        return body != null && (this == TUS || (content.method().equals("PUT") && body.length() > SMALLEST_PART));
    }
}
