package outbox.transport.http;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.Json;
import outbox.body.Text;
import outbox.model.Outcome;
import outbox.request.Secrets;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.util.Clock;
import outbox.util.Failure;
import outbox.util.Limits;

/** The outcome table: from an HTTP reply to what the queue does about it. */
final class OutcomeTable {

    private OutcomeTable() {}

    /** @param secrets those from the config, which the reply must not carry into the store */
    static Outcome outcome(Answer.Reply reply, Request request, Outgoing outgoing, List<String> secrets, Clock clock) {
        int status = reply.status();
        Outcome.Type type = request.endpoint().statuses().get(status);
        if (type == null) {
            type = usualType(reply, request, outgoing.credentialed());
        }
        Set<Outcome.Mark> marks = EnumSet.noneOf(Outcome.Mark.class);
        String prefix = outgoing.withheld() && (status == 401 || status == 403)
                ? "(the config's credentials go only to the origin of the kind's url) "
                : "";
        if (type == Outcome.Type.DONE
                && reply.isSuccess()
                && !request.endpoint().expect().isEmpty()) {
            String unmet = unmet(request.endpoint().expect(), reply.body());
            if (unmet != null) {
                // Where the reply broke off, it may have been about to say the right thing.
                boolean brokeOff = !reply.whole() && reply.body().length() < Limits.REPLY_BYTES;
                type = brokeOff ? Outcome.Type.RETRY : Outcome.Type.REJECTED;
                if (brokeOff) {
                    marks.add(Outcome.Mark.UNANSWERED);
                }
                prefix = "but " + unmet + ": ";
            }
        }
        boolean waits = type == Outcome.Type.RETRY || type == Outcome.Type.UNAVAILABLE;
        if (waits && (status == 500 || status == 502 || status == 504)) {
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
        Duration retryAfter =
                waits ? RetryAfter.of(reply.header("retry-after"), reply.header("date"), clock.now()) : Duration.ZERO;
        return new Outcome(
                type,
                status,
                Text.shorten(detail, Outcome.DETAIL_CHARS),
                Body.of(Secrets.scrub(reply.body().bytes(), secrets)),
                retryAfter,
                marks);
    }

    private static Outcome.Type usualType(Answer.Reply reply, Request request, boolean credentialed) {
        return switch (reply.status()) {
            case 404, 410 ->
                request.unanswered() && request.content().method().equals("DELETE")
                        ? Outcome.Type.DONE
                        : Outcome.Type.REJECTED;
            case 409 -> request.unanswered() ? Outcome.Type.RETRY : Outcome.Type.REJECTED;
            case 401 -> credentialed ? Outcome.Type.UNAVAILABLE : Outcome.Type.REJECTED;
            case 503 -> reply.header("retry-after").isEmpty() ? Outcome.Type.RETRY : Outcome.Type.UNAVAILABLE;
            case 408, 421, 425 -> Outcome.Type.RETRY;
            case 407, 429, 511 -> Outcome.Type.UNAVAILABLE;
            case 501, 505 -> Outcome.Type.REJECTED;
            default ->
                reply.isSuccess()
                        ? Outcome.Type.DONE
                        : reply.status() >= 500 ? Outcome.Type.RETRY : Outcome.Type.REJECTED;
        };
    }

    private static String explanation(Answer.Reply reply, Request request, List<String> ofConfig) {
        List<String> secrets = new ArrayList<>(ofConfig);
        secrets.addAll(request.content().secrets());
        if (reply.status() / 100 == 3 && !reply.header("location").isEmpty()) {
            return "redirects to " + Secrets.maskUrl(Secrets.scrub(reply.header("location"), secrets))
                    + ", which is not followed";
        }
        String words = Secrets.quote(reply.body(), secrets);
        if (Portal.isPage(reply)) {
            words = words.replaceAll("(?is)<(head|style|script)\\b.*?</\\1>|<[^>]*>", " ")
                    .strip()
                    .replaceFirst("^" + reply.status(), "");
        }
        return words.isBlank() ? Secrets.scrub(reply.phrase(), secrets) : words;
    }

    /** The first expectation that the body fails, in words; null if it meets them all. */
    private static @Nullable String unmet(Map<String, Json.Scalar> expect, Body body) {
        for (Map.Entry<String, Json.Scalar> entry : expect.entrySet()) {
            Json.Scalar wanted = entry.getValue();
            try {
                Json.Scalar found = Json.at(Text.withoutBom(body), entry.getKey());
                if (found == null || !same(found, wanted)) {
                    return entry.getKey() + " is not " + wanted.text();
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
