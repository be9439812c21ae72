package outbox.transport.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.model.Outcome;
import outbox.transport.wire.Answer;

/** The errors of AWS and its like that mean something other than their status says. */
public final class AwsErrors {
    private static final Pattern WRONG_CLOCK = Pattern.compile(
            "RequestTimeTooSkewed|RequestExpired|RequestInTheFuture|Signature (expired|not yet current)");
    private static final Set<String> NOT_NOW =
            Set.of("SlowDown", "ExpiredToken", "TokenRefreshRequired", "InvalidToken");
    private static final Set<String> TRY_AGAIN =
            Set.of("RequestTimeout", "IncompleteBody", "OperationAborted", "ConditionalRequestConflict");

    private AwsErrors() {}

    /** Null where the status says all. */
    public static Outcome.@Nullable Type type(Answer.Reply reply) {
        if (reply.isSuccess() ? !isError(reply) : reply.status() < 400) {
            return null;
        }
        String code = code(reply);
        if (isWrongClock(reply) || NOT_NOW.contains(code)) {
            return Outcome.Type.UNAVAILABLE;
        }
        return reply.isSuccess() || TRY_AGAIN.contains(code) ? Outcome.Type.RETRY : null;
    }

    public static boolean isWrongClock(Answer.Reply reply) {
        return reply.status() / 100 == 4
                && WRONG_CLOCK
                        .matcher(new String(reply.decoded().bytes(), UTF_8))
                        .find();
    }

    public static boolean isStaleToken(Answer.Reply reply) {
        return reply.status() / 100 == 4 && code(reply).contains("Token");
    }

    /** Its code and message; empty if it is no such error. */
    public static String words(Answer.Reply reply) {
        return isError(reply)
                ? (code(reply) + ": " + Xml.of(reply.decoded()).field("Message")).replaceFirst(": $", "")
                : "";
    }

    /** S3 may say so under a 200, once it has begun its reply. */
    static boolean isError(Answer.Reply reply) {
        return reply.body().length() > 0 && Xml.of(reply.decoded()).root().equals("Error");
    }

    static String code(Answer answer) {
        return answer instanceof Answer.Reply reply && isError(reply)
                ? Xml.of(reply.decoded()).field("Code")
                : "";
    }
}
