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
 * @param checkpoint null unless it was a piece of an upload
 */
public record Outcome(
        Meaning meaning,
        Response response,
        Traffic traffic,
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

    /**
     * What the queue is to make of the attempt.
     *
     * @param detail one line, in the server's words where it had any
     * @param retryAfter zero when the server set no floor
     */
    public record Meaning(Type type, Set<Mark> marks, String detail, Duration retryAfter) {}

    /**
     * What came back.
     *
     * @param status null if there was no reply
     * @param cause why there was none; null if there was one
     * @param look for {@link Appearance}: the type of a success, or the likeness of a portal that this attempt has met;
     *     empty where it does not matter
     */
    public record Response(
            @Nullable Integer status, @Nullable Cause cause, KeptReply reply, String look) {
        private static final Response NONE = new Response(null, Cause.OTHER, KeptReply.NONE, "");
    }

    /**
     * What the attempt cost.
     *
     * @param bodyBytes how much of the request's body left
     * @param sentBytes all that it moved on the wire, in both directions, as budgets count it
     */
    public record Traffic(long bodyBytes, long sentBytes) {
        private static final Traffic NONE = new Traffic(0, 0);
    }

    public static Outcome of(Type type, String detail, Mark... marks) {
        return of(type, detail, Set.of(marks));
    }

    /** It has no reply until {@link #withStatus} gives it one. */
    public static Outcome of(Type type, String detail, Set<Mark> marks) {
        Meaning meaning = new Meaning(type, marks, Text.shorten(detail, DETAIL_CHARS), Duration.ZERO);
        return new Outcome(meaning, Response.NONE, Traffic.NONE, null);
    }

    public static Outcome unreachable(String detail) {
        return of(Type.UNAVAILABLE, detail, Mark.SILENT);
    }

    public static Outcome broken(String detail) {
        return of(Type.RETRY, detail, Mark.UNANSWERED);
    }

    public static Outcome timedOut(String detail) {
        return of(Type.RETRY, detail, Mark.UNANSWERED, Mark.TIMED_OUT).because(Cause.TIMEOUT);
    }

    public Type type() {
        return meaning.type;
    }

    public boolean is(Mark mark) {
        return meaning.marks.contains(mark);
    }

    public String detail() {
        return meaning.detail;
    }

    public Duration retryAfter() {
        return meaning.retryAfter;
    }

    public @Nullable Integer status() {
        return response.status;
    }

    public @Nullable Cause cause() {
        return response.cause;
    }

    public KeptReply kept() {
        return response.reply;
    }

    /** The reply's body, decoded and without secrets. */
    public Body reply() {
        return response.reply.text();
    }

    public String look() {
        return response.look;
    }

    public long bodyBytes() {
        return traffic.bodyBytes;
    }

    public long sentBytes() {
        return traffic.sentBytes;
    }

    /** The server itself says that it failed, which a gateway's error or a lost reply does not. */
    public boolean isOwnError() {
        return Objects.equals(status(), 500);
    }

    public Outcome saying(String detail) {
        return with(new Meaning(type(), meaning.marks, Text.shorten(detail, DETAIL_CHARS), retryAfter()));
    }

    public Outcome withRetryAfter(Duration retryAfter) {
        return with(new Meaning(type(), meaning.marks, detail(), retryAfter));
    }

    public Outcome without(Mark mark) {
        Set<Mark> left = new HashSet<>(meaning.marks);
        left.remove(mark);
        return with(new Meaning(type(), left, detail(), retryAfter()));
    }

    public Outcome withStatus(int status) {
        return with(new Response(status, null, kept(), look()));
    }

    /** For an attempt that got no reply. */
    public Outcome because(Cause cause) {
        return with(new Response(null, cause, kept(), look()));
    }

    public Outcome keeping(KeptReply reply) {
        return with(new Response(status(), cause(), reply, look()));
    }

    public Outcome withLook(String look) {
        return with(new Response(status(), cause(), kept(), look));
    }

    public Outcome withBodyBytes(long bodyBytes) {
        return new Outcome(meaning, response, new Traffic(bodyBytes, sentBytes()), checkpoint);
    }

    public Outcome costing(long sentBytes) {
        return new Outcome(meaning, response, new Traffic(bodyBytes(), sentBytes), checkpoint);
    }

    /** Unless it is the {@code last}, a piece applies nothing, so it does not matter whether it was answered. */
    public Outcome ofPiece(Checkpoint reached, boolean last) {
        return new Outcome(last ? meaning : without(Mark.UNANSWERED).meaning, response, traffic, reached);
    }

    private Outcome with(Meaning other) {
        return new Outcome(other, response, traffic, checkpoint);
    }

    private Outcome with(Response other) {
        return new Outcome(meaning, other, traffic, checkpoint);
    }
}
