package outbox.transport.http;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import outbox.body.Body;
import outbox.config.ReplyRules;
import outbox.model.Outcome;
import outbox.request.KeptReply;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.transport.Request;
import outbox.transport.upload.AwsErrors;
import outbox.transport.upload.WebDav;
import outbox.transport.wire.Answer;
import outbox.transport.wire.RetryAfter;
import outbox.util.Limits;

/** The outcome table: from an HTTP reply to what the queue does about it. */
final class OutcomeTable {
    /** @param remark goes between the status and the server's words */
    private record Meaning(Outcome.Type type, String remark, List<Outcome.Mark> marks) {
        static Meaning of(Outcome.Type type, Outcome.Mark... marks) {
            return new Meaning(type, "", List.of(marks));
        }
    }

    private final Answer.Reply reply;
    private final int status;
    private final Request request;
    private final ReplyRules rules;
    private final Outgoing outgoing;
    private final Instant now;

    OutcomeTable(Answer.Reply reply, Request request, Outgoing outgoing, Instant now) {
        this.reply = reply;
        this.request = request;
        this.outgoing = outgoing;
        this.now = now;
        status = reply.status();
        rules = request.endpoint().replies();
    }

    /**
     * @param kept the reply without its secrets
     * @param secrets for the words that come from its status line or a header; a success does not ask for them
     */
    Outcome outcome(KeptReply kept, Supplier<List<String>> secrets) {
        Meaning meaning = ofStatus();
        if (meaning.type == Outcome.Type.DONE && reply.isSuccess()) {
            meaning = ofSuccess();
        }
        boolean waits = meaning.type == Outcome.Type.RETRY || meaning.type == Outcome.Type.UNAVAILABLE;
        String detail = meaning.type == Outcome.Type.DONE
                ? String.valueOf(status)
                : status + " " + advice() + meaning.remark + words(kept, secrets.get());
        Outcome outcome = Outcome.of(meaning.type, detail, marks(meaning, waits))
                .withStatus(status)
                .keeping(kept);
        return waits ? outcome.withRetryAfter(RetryAfter.of(reply, now)) : outcome;
    }

    private Meaning ofStatus() {
        // What a download fetches may itself be an error's XML.
        if (reply.isSuccess()
                && request.speaksAws()
                && !request.content().method().equals("GET")) {
            Outcome.Type errorWithin = AwsErrors.type(reply, request);
            if (errorWithin != null) {
                return Meaning.of(errorWithin);
            }
        }
        Outcome.Type configured = rules.statuses().get(status);
        if (configured != null) {
            return Meaning.of(configured);
        }
        if (reply.isSuccess()) {
            return Meaning.of(Outcome.Type.DONE);
        }
        Outcome.Type ofAws = status >= 400 ? AwsErrors.type(reply, request) : null;
        return ofAws != null ? Meaning.of(ofAws) : ofError();
    }

    private Meaning ofError() {
        if (isGoneAlready()) {
            return Meaning.of(Outcome.Type.DONE, Outcome.Mark.REFUSED);
        }
        String shouldRetry = reply.header("stripe-should-retry");
        if (shouldRetry.equals("false")) {
            return Meaning.of(Outcome.Type.REJECTED);
        }
        if (status == 429 || (status == 409 && isAboutThePace())) {
            return Meaning.of(Outcome.Type.UNAVAILABLE, Outcome.Mark.THROTTLED);
        }
        if (status == 407 || status == 511 || (status == 401 && outgoing.credentialed()) || isAboutThePace()) {
            return Meaning.of(Outcome.Type.UNAVAILABLE);
        }
        if (isFailure()
                || shouldRetry.equals("true")
                || (status == 409 && request.past().unanswered())) {
            return Meaning.of(Outcome.Type.RETRY);
        }
        if ((status == 302 || status == 303)
                && !Redirects.upgrades(reply, outgoing.call().url())) {
            return new Meaning(
                    Outcome.Type.REJECTED,
                    "(if that is how the server says yes, set statuses = { done = [" + status + "] }) ",
                    List.of(Outcome.Mark.REFUSED, Outcome.Mark.UNSURE, Outcome.Mark.UNANSWERED));
        }
        return isRefusal()
                ? Meaning.of(Outcome.Type.REJECTED, Outcome.Mark.REFUSED)
                : Meaning.of(Outcome.Type.REJECTED);
    }

    private Meaning ofSuccess() {
        boolean hasRules = rules.expect() != null || !rules.retryIf().isEmpty();
        if (!hasRules && reply.decoded().length() == 0) {
            return Meaning.of(Outcome.Type.DONE);
        }
        ReplyCheck check = new ReplyCheck(reply.decoded());
        if (check.holdsAll(rules.retryIf())) {
            return new Meaning(Outcome.Type.RETRY, "but it matches retry_if: ", List.of());
        }
        String objection = rules.expect() != null
                ? check.unmet(rules.expect())
                : check.denial(request.content().bodyOrEmpty());
        // Where the reply broke off, it may have been about to say otherwise.
        boolean brokeOff = !reply.payload().whole() && reply.payload().length() < Limits.REPLY_BYTES;
        if (brokeOff && (objection != null || !rules.retryIf().isEmpty())) {
            return new Meaning(Outcome.Type.RETRY, "but the reply broke off: ", List.of(Outcome.Mark.UNANSWERED));
        }
        return objection == null
                ? Meaning.of(Outcome.Type.DONE)
                : new Meaning(Outcome.Type.REJECTED, "but " + objection + ": ", List.of());
    }

    /** A DELETE finds nothing after an attempt that may have removed it. */
    private boolean isGoneAlready() {
        return (status == 404 || status == 410)
                && request.past().unanswered()
                && request.content().method().equals("DELETE")
                && reply.header("retry-after").isEmpty();
    }

    private boolean isFailure() {
        if (status >= 500) {
            return status != 501 && status != 505;
        }
        return status == 408 || status == 421 || status == 423 || status == 425;
    }

    /** A 400 that is a page comes from a gateway, such as nginx when a client's certificate has expired. */
    private boolean isRefusal() {
        return status / 100 == 3 || (status >= 401 && status <= 405) || (status == 400 && Page.isPage(reply));
    }

    private boolean isAboutThePace() {
        if (!reply.header("retry-after").isEmpty()) {
            return true;
        }
        // Any reply carries these once it has used the last request of a window, and a rejection is still one.
        boolean usedUp = reply.header("x-ratelimit-remaining").equals("0")
                || reply.header("ratelimit-remaining").equals("0");
        return usedUp && (isFailure() || isRefusal() || status == 409 || status == 420);
    }

    private Set<Outcome.Mark> marks(Meaning meaning, boolean waits) {
        Set<Outcome.Mark> marks = EnumSet.noneOf(Outcome.Mark.class);
        marks.addAll(meaning.marks);
        boolean mayHaveActed = status >= 500 && !List.of(501, 503, 505, 511).contains(status);
        if (mayHaveActed && (waits || !rules.statuses().containsKey(status))) {
            marks.add(Outcome.Mark.UNANSWERED);
        }
        // These come from the network in between, not from the destination.
        if (status == 407 || status == 511) {
            marks.add(Outcome.Mark.SILENT);
        }
        if (status == 400 || status == 413 || status == 422) {
            marks.add(Outcome.Mark.BAD_BODY);
        }
        if (!reply.payload().whole()) {
            marks.add(Outcome.Mark.CUT);
        }
        return marks;
    }

    /** What the cause may be on this machine. */
    private String advice() {
        if (request.speaksAws() && AwsErrors.isWrongClock(reply)) {
            return "(check this machine's clock, which says " + now.truncatedTo(ChronoUnit.SECONDS) + ") ";
        }
        if (outgoing.withheld() && (status == 401 || status == 403)) {
            return "(the config's credentials go only to the origin of the kind's url, or over HTTPS to the host that"
                    + " it is named for, and never with -k) ";
        }
        return WebDav.advice(request, reply);
    }

    private String words(KeptReply kept, List<String> secrets) {
        if (status / 100 == 3 && !reply.header("location").isEmpty()) {
            boolean follows = request.content().options().has(Options.Name.FOLLOW);
            return "redirects to " + Secrets.maskUrl(Secrets.scrub(reply.header("location"), secrets))
                    + (follows ? ", which cannot be followed" : ", which is not followed without -L");
        }
        String ofAws = status >= 400 || request.speaksAws() ? AwsErrors.words(reply) : "";
        String words = ofAws.isEmpty() ? Secrets.quote(kept.text()) : Secrets.quote(Body.of(ofAws), secrets);
        if (Page.isPage(reply)) {
            words = Page.text(words).replaceFirst("^" + status, "");
        }
        return words.isBlank() ? Secrets.scrub(reply.phrase(), secrets) : words;
    }
}
