package outbox.transport.upload;

import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.model.Outcome;
import outbox.request.Presigned;
import outbox.transport.Request;
import outbox.transport.wire.Answer;

/** The errors of AWS and its like that mean something other than their status says. */
public final class AwsErrors {
    /**
     * Services vary these words: {@code Throttling}, {@code EC2ThrottledException}, {@code KMS.ThrottlingException}.
     */
    private static final Pattern THROTTLED = Pattern.compile(
            "Throttl|TooManyRequests|ThroughputExceeded|RequestLimitExceeded|BandwidthLimitExceeded|SlowDown");

    /** {@code LimitExceededException} may be about the pace or about one request, so others must be able to pass it. */
    private static final Set<String> TRY_AGAIN = Set.of(
            "RequestTimeout",
            "RequestTimeoutException",
            "IncompleteBody",
            "OperationAborted",
            "ConditionalRequestConflict",
            "PriorRequestNotComplete",
            "TransactionInProgressException",
            "IDPCommunicationError",
            "LimitExceededException");

    private static final Set<String> STALE_TOKEN =
            Set.of("ExpiredToken", "ExpiredTokenException", "TokenRefreshRequired", "InvalidToken");
    private static final Set<String> WRONG_TIME = Set.of("RequestTimeTooSkewed", "RequestExpired");

    private AwsErrors() {}

    /** For a request that is signed as it leaves. Null where the status says all. */
    public static Outcome.@Nullable Type type(Answer.Reply reply) {
        if (!mayMislead(reply)) {
            return null;
        }
        AwsError error = AwsError.of(reply);
        if (isExpiredUrl(error)) {
            return Outcome.Type.REJECTED;
        }
        if (THROTTLED.matcher(error.code()).find() || isEarly(error) || needsNewSignature(error)) {
            return Outcome.Type.UNAVAILABLE;
        }
        return reply.isSuccess() || TRY_AGAIN.contains(error.code()) ? Outcome.Type.RETRY : null;
    }

    /** For any request. Waiting mends a stale signature only if outbox makes the next one. */
    public static Outcome.@Nullable Type type(Answer.Reply reply, Request request) {
        if (reply.isSuccess() || !needsNewSignature(AwsError.of(reply))) {
            return type(reply);
        }
        if (Presigned.isSigned(request.content())) {
            return Outcome.Type.REJECTED;
        }
        return request.speaksAws() ? type(reply) : null;
    }

    public static boolean isWrongClock(Answer.Reply reply) {
        if (reply.status() / 100 != 4) {
            return false;
        }
        AwsError error = AwsError.of(reply);
        return isEarly(error) || isOutOfDate(error);
    }

    public static boolean isStaleToken(Answer.Reply reply) {
        return reply.status() / 100 == 4 && code(reply).contains("Token");
    }

    /** Its code and message; empty if it is no such error. */
    public static String words(Answer.Reply reply) {
        if (reply.isSuccess() && !isError(reply)) {
            return "";
        }
        AwsError error = AwsError.of(reply);
        return error.message().isEmpty() ? error.code() : error.code() + ": " + error.message();
    }

    /** S3 may report an error under a 200, once it has begun its reply. */
    static boolean isError(Answer.Reply reply) {
        return reply.payload().length() > 0 && Xml.of(reply.decoded()).root().equals("Error");
    }

    static String code(Answer answer) {
        return AwsError.of(answer).code();
    }

    private static boolean mayMislead(Answer.Reply reply) {
        if (reply.isSuccess()) {
            return isError(reply);
        }
        return reply.status() >= 400 && reply.status() != 429;
    }

    private static boolean needsNewSignature(AwsError error) {
        return STALE_TOKEN.contains(error.code()) || isOutOfDate(error);
    }

    private static boolean isOutOfDate(AwsError error) {
        return WRONG_TIME.contains(error.code()) || error.message().startsWith("Signature expired");
    }

    private static boolean isEarly(AwsError error) {
        return error.code().equals("RequestInTheFuture")
                || error.message().startsWith("Signature not yet current")
                || error.message().startsWith("Request is not valid yet");
    }

    /** S3 says this only of a presigned URL. As a plain 403 it could pass for an outage, and wait for ever. */
    private static boolean isExpiredUrl(AwsError error) {
        return error.code().equals("AccessDenied") && error.message().startsWith("Request has expired");
    }
}
