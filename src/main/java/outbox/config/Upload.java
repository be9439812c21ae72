package outbox.config;

import outbox.request.Content;
import outbox.request.Presigned;
import outbox.util.Failure;

/**
 * How a kind sends its bodies in pieces.
 *
 * @param givenPiece the size that the config asks for; zero if it leaves that to outbox
 */
public record Upload(Protocol protocol, long givenPiece) {
    public enum Protocol {
        TUS,
        S3
    }

    private static final long TUS_PIECE = 1 << 20;
    private static final long SMALLEST_TUS_PIECE = 64 << 10;
    private static final long SMALLEST_PART = 5 << 20;
    private static final long LARGEST_PART = 5L << 30;
    private static final long MOST_PARTS = 10_000;

    public static Upload of(Protocol protocol) {
        return new Upload(protocol, 0);
    }

    public static Upload of(Protocol protocol, long piece) {
        if (protocol == Protocol.S3 && (piece < SMALLEST_PART || piece > LARGEST_PART)) {
            throw Failure.data("S3 takes parts of 5MiB to 5GiB");
        }
        if (piece < 1) {
            throw Failure.data("a piece needs at least one byte");
        }
        return new Upload(protocol, piece);
    }

    /**
     * The most that one attempt sends of a body of this length. Only a tus piece whose size the config leaves open
     * shrinks to fit the {@code room} in a budget.
     */
    public long piece(long length, long room) {
        if (protocol == Protocol.S3) {
            return Math.max(Math.max(SMALLEST_PART, givenPiece), (length + MOST_PARTS - 1) / MOST_PARTS);
        }
        return givenPiece > 0 ? givenPiece : Math.max(SMALLEST_TUS_PIECE, Math.min(TUS_PIECE, room));
    }

    /** Whether the request is to go in pieces. Any other goes as it is. */
    public boolean takes(Content content) {
        long length = content.bodyOrEmpty().length();
        return suits(content) && (protocol == Protocol.TUS || length > piece(length, Long.MAX_VALUE));
    }

    /** Whether the protocol can carry the request. A signature that is already made fits one PUT, and no parts. */
    public boolean suits(Content content) {
        if (content.body() == null) {
            return false;
        }
        return protocol == Protocol.TUS || (content.method().equals("PUT") && !Presigned.isSigned(content));
    }
}
