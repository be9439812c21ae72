package outbox.transport.http;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonToken;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.config.ReplyRules;
import outbox.model.Outcome;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.transport.Request;
import outbox.transport.upload.AwsErrors;
import outbox.transport.wire.Answer;
import outbox.transport.wire.RetryAfter;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Limits;

/** The outcome table: from an HTTP reply to what the queue does about it. */
final class OutcomeTable {

    private static final Pattern AWS_THROTTLING =
            Pattern.compile("Throttl|TooManyRequests|ThroughputExceeded|RequestLimitExceeded|SlowDown");

    private OutcomeTable() {}

    /** @param secrets those from the config, which the reply must not carry into the store */
    static Outcome outcome(Answer.Reply reply, Request request, Outgoing outgoing, List<String> secrets, Clock clock) {
        int status = reply.status();
        Set<Outcome.Mark> marks = EnumSet.noneOf(Outcome.Mark.class);
        Outcome.Type type = request.endpoint().replies().statuses().get(status);
        // What a download fetches may itself be an error's XML.
        boolean aws = request.speaksAws()
                && !(reply.isSuccess() && request.content().method().equals("GET"));
        if (aws && (type == null || reply.isSuccess())) {
            Outcome.Type ofAws = AwsErrors.type(reply, request);
            type = ofAws != null ? ofAws : type;
        }
        if (type == null) {
            type = usualType(reply, request, outgoing.credentialed(), marks);
        }
        String prefix = outgoing.withheld() && (status == 401 || status == 403)
                ? "(the config's credentials go only to the origin of the kind's url, and never with -k) "
                : "";
        if (aws && AwsErrors.isWrongClock(reply)) {
            prefix = "(check this machine's clock, which says " + clock.now().truncatedTo(ChronoUnit.SECONDS) + ") ";
        }
        String unmet = type == Outcome.Type.DONE && reply.isSuccess()
                ? unmet(requireNonNullElse(request.endpoint().replies().expect(), List.of()), reply)
                : null;
        // Where the reply broke off, it may have been about to say the right thing.
        boolean brokeOff = unmet != null && !reply.whole() && reply.body().length() < Limits.REPLY_BYTES;
        if (unmet != null) {
            type = brokeOff ? Outcome.Type.RETRY : Outcome.Type.REJECTED;
            prefix = "but " + unmet + ": ";
        }
        boolean overridden = request.endpoint().replies().statuses().containsKey(status);
        boolean waits = type == Outcome.Type.RETRY || type == Outcome.Type.UNAVAILABLE;
        if (brokeOff || (status >= 500 && !List.of(501, 503, 505, 511).contains(status) && (waits || !overridden))) {
            marks.add(Outcome.Mark.UNANSWERED);
        }
        // These come from the network in between, not from the destination.
        if (status == 407 || status == 511) {
            marks.add(Outcome.Mark.SILENT);
        }
        if (status == 400 || status == 413 || status == 422) {
            marks.add(Outcome.Mark.BAD_BODY);
        }
        if (!reply.whole()) {
            marks.add(Outcome.Mark.CUT);
        }
        String detail = type == Outcome.Type.DONE
                ? String.valueOf(status)
                : status + " " + prefix + explanation(reply, request, secrets);
        Body kept = Body.of(Secrets.scrub(reply.body().bytes(), secrets));
        return new Outcome(
                type, status, detail, kept, waits ? RetryAfter.of(reply, clock.now()) : Duration.ZERO, marks);
    }

    /** Adds the marks that a type from the config would not have. */
    private static Outcome.Type usualType(
            Answer.Reply reply, Request request, boolean credentialed, Set<Outcome.Mark> marks) {
        int status = reply.status();
        boolean gone = (status == 404 || status == 410)
                && request.unanswered()
                && request.content().method().equals("DELETE");
        if (reply.isSuccess()) {
            return Outcome.Type.DONE;
        }
        if (gone && reply.header("retry-after").isEmpty()) {
            marks.add(Outcome.Mark.REFUSED);
            return Outcome.Type.DONE;
        }
        String shouldRetry = reply.header("stripe-should-retry");
        if (shouldRetry.equals("false")) {
            return Outcome.Type.REJECTED;
        }
        if (status == 429 || (status == 409 && isAboutThePace(reply))) {
            marks.add(Outcome.Mark.THROTTLED);
        }
        if (status == 407
                || status == 429
                || status == 511
                || (status == 401 && credentialed)
                || isAboutThePace(reply)) {
            return Outcome.Type.UNAVAILABLE;
        }
        boolean failed =
                status >= 500 ? status != 501 && status != 505 : status == 408 || status == 421 || status == 425;
        if (failed || shouldRetry.equals("true") || (status == 409 && request.unanswered())) {
            return Outcome.Type.RETRY;
        }
        if (status / 100 == 3 || (status >= 401 && status <= 405)) {
            marks.add(Outcome.Mark.REFUSED);
        }
        return Outcome.Type.REJECTED;
    }

    private static boolean isAboutThePace(Answer.Reply reply) {
        return !reply.header("retry-after").isEmpty()
                || reply.header("x-ratelimit-remaining").equals("0")
                || reply.header("ratelimit-remaining").equals("0")
                || AWS_THROTTLING.matcher(reply.header("x-amzn-errortype")).find();
    }

    private static String explanation(Answer.Reply reply, Request request, List<String> ofConfig) {
        List<String> secrets = new ArrayList<>(ofConfig);
        secrets.addAll(request.content().secrets());
        if (reply.status() / 100 == 3 && !reply.header("location").isEmpty()) {
            return "redirects to " + Secrets.maskUrl(Secrets.scrub(reply.header("location"), secrets))
                    + (request.content().options().has(Options.Name.FOLLOW)
                            ? ", which cannot be followed"
                            : ", which is not followed without -L");
        }
        String ofAws = request.speaksAws() ? AwsErrors.words(reply) : "";
        String words = Secrets.quote(ofAws.isEmpty() ? reply.decoded() : Body.of(ofAws), secrets);
        if (Portal.isPage(reply)) {
            words = words.replaceAll("(?is)<(head|style|script)\\b.*?</\\1>|<[^>]*>", " ")
                    .strip()
                    .replaceFirst("^" + reply.status(), "");
        }
        return words.isBlank() ? Secrets.scrub(reply.phrase(), secrets) : words;
    }

    /** The first expectation that the body fails, in words; null if it meets them all. */
    private static @Nullable String unmet(List<ReplyRules.Field> expect, Answer.Reply reply) {
        Body body = expect.isEmpty() ? Body.EMPTY : Text.withoutBom(reply.decoded());
        for (ReplyRules.Field entry : expect) {
            Json.Scalar wanted = entry.value();
            try {
                Json.Scalar found = Json.at(body, entry.pointer());
                if (wanted == null) {
                    // Only a whole reply shows that something is not in it.
                    Json.check(body);
                    if (found != null && found.token() != JsonToken.VALUE_NULL) {
                        return entry.pointer() + " is there";
                    }
                } else if (found == null || !same(found, wanted)) {
                    return entry.pointer() + " is not " + wanted.text();
                }
            } catch (Failure | NumberFormatException e) {
                return "the reply is not the JSON that was expected";
            }
        }
        return null;
    }

    private static boolean same(Json.Scalar a, Json.Scalar b) {
        return (a.token().isNumeric() && b.token().isNumeric())
                ? new BigDecimal(a.text()).compareTo(new BigDecimal(b.text())) == 0
                : a.equals(b);
    }
}
