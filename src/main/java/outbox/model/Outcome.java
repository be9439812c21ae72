package outbox.model;

import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;
import outbox.request.KeptReply;

/**
 * How an attempt ended. The status is there for people; the queue decides by the type and the marks.
 *
 * @param detail one line, in the server's words where it had any
 * @param retryAfter zero when the server set no floor
 * @param sentBytes how much of the body left
 * @param look for {@link Appearance}: the type of a success, or the likeness of a portal that this attempt has met;
 *     empty where it does not matter
 * @param wireBytes all that the attempt moved, in both directions
 * @param checkpoint null unless it was a piece of an upload
 */
public record Outcome(
        Type type,
        @Nullable Integer status,
        String detail,
        Body reply,
        Duration retryAfter,
        Set<Mark> marks,
        long sentBytes,
        String look,
        KeptReply kept,
        long wireBytes,
        @Nullable Checkpoint checkpoint) {
    public static final int DETAIL_CHARS = 300;

    public enum Type {
        DONE,
        RETRY,
        UNAVAILABLE,
        REJECTED
    }

    public enum Mark {
        /** The attempt's effect is unknown. */
        UNANSWERED,
        /** We stopped waiting, so the server may still be working. */
        TIMED_OUT,
        /** The destination itself said nothing. */
        SILENT,
        /** Something else answers in the place of the destination. */
        PORTAL,
        /** It is about the address or the account, so everything else may be getting it too. */
        REFUSED,
        /** It is about the pace, or else about a body that no pace will admit. */
        THROTTLED,
        /** It got a redirect that may be thanks or a login, so only a person can tell whether it was applied. */
        UNSURE,
        /** outbox itself would not send it. */
        INVALID,
        /** The body is at fault, so part of a batch may be fine. */
        BAD_BODY,
        /** With {@code DONE}: only a piece is done, and more is to come. */
        PARTIAL,
        /** The reply went on past what was read of it. */
        CUT
    }

    public Outcome(
            Type type, @Nullable Integer status, String detail, Body reply, Duration retryAfter, Set<Mark> marks) {
        this(
                type,
                status,
                Text.shorten(detail, DETAIL_CHARS),
                reply,
                retryAfter,
                marks,
                0,
                "",
                KeptReply.NONE,
                0,
                null);
    }

    public static Outcome of(Type type, String detail, Mark... marks) {
        return new Outcome(type, null, detail, Body.EMPTY, Duration.ZERO, Set.of(marks));
    }

    public static Outcome unreachable(String detail) {
        return of(Type.UNAVAILABLE, detail, Mark.SILENT);
    }

    public static Outcome broken(String detail) {
        return of(Type.RETRY, detail, Mark.UNANSWERED);
    }

    public static Outcome timedOut(String detail) {
        return of(Type.RETRY, detail, Mark.UNANSWERED, Mark.TIMED_OUT);
    }

    public Outcome with(long sent, String newLook) {
        return new Outcome(type, status, detail, reply, retryAfter, marks, sent, newLook, kept, wireBytes, checkpoint);
    }

    public Outcome keeping(KeptReply forLater) {
        return new Outcome(
                type, status, detail, reply, retryAfter, marks, sentBytes, look, forLater, wireBytes, checkpoint);
    }

    public Outcome costing(long bytes) {
        return new Outcome(type, status, detail, reply, retryAfter, marks, sentBytes, look, kept, bytes, checkpoint);
    }

    /** Unless it is the {@code last}, a piece applies nothing, so it does not matter whether it was answered. */
    public Outcome ofPiece(Checkpoint reached, boolean last) {
        Set<Mark> left = last ? marks : without(Mark.UNANSWERED).marks;
        return new Outcome(type, status, detail, reply, retryAfter, left, sentBytes, look, kept, wireBytes, reached);
    }

    public Outcome without(Mark mark) {
        Set<Mark> left = new HashSet<>(marks);
        left.remove(mark);
        return new Outcome(type, status, detail, reply, retryAfter, left, sentBytes, look, kept, wireBytes, checkpoint);
    }

    public Outcome saying(String other) {
        return new Outcome(
                type,
                status,
                Text.shorten(other, DETAIL_CHARS),
                reply,
                retryAfter,
                marks,
                sentBytes,
                look,
                kept,
                wireBytes,
                checkpoint);
    }

    public boolean is(Mark mark) {
        return marks.contains(mark);
    }

    /** The server itself says that it failed, which a gateway's error or a lost reply does not. */
    public boolean isOwnError() {
        return Objects.equals(status, 500);
    }
}
