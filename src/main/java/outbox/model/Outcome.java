package outbox.model;

import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Text;

/**
 * How an attempt ended. The status is there for people; the queue decides by the type and the marks.
 *
 * @param detail one line, in the server's words where it had any
 * @param retryAfter zero when the server set no floor
 */
public record Outcome(
        Type type, @Nullable Integer status, String detail, Body reply, Duration retryAfter, Set<Mark> marks) {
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
        /** Something that looks like a login page stands in the way. */
        PORTAL,
        /** The body is at fault, so part of a batch may be fine. */
        BAD_BODY,
        /** The reply went on past what was read of it. */
        CUT
    }

    public static Outcome of(Type type, String detail, Mark... marks) {
        return new Outcome(type, null, Text.shorten(detail, DETAIL_CHARS), Body.EMPTY, Duration.ZERO, Set.of(marks));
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

    public boolean is(Mark mark) {
        return marks.contains(mark);
    }
}
