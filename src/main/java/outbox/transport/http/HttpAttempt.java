package outbox.transport.http;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.body.ReplySink;
import outbox.config.SecretSource;
import outbox.model.Appearance;
import outbox.model.Outcome;
import outbox.request.KeptReply;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.TransportContext;
import outbox.transport.upload.AwsErrors;
import outbox.transport.upload.Piece;
import outbox.transport.upload.Uploads;
import outbox.transport.upload.WebDav;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;
import outbox.transport.wire.RetryAfter;

/** One attempt over HTTP: credentials, the request or its next piece, the check for a portal, and the outcome. */
final class HttpAttempt {
    /** Less than any service allows, and more than a reply can have been on its way. */
    private static final Duration LEAST_SKEW = Duration.ofMinutes(2);

    private final Request request;
    private final Credentials credentials;
    private final Caller bare;
    private final Map<String, Duration> skews;
    private final TransportContext context;
    private final Credentials.Reading reading;
    private Outgoing outgoing;
    private @Nullable Piece piece;
    private boolean mayHaveArrived;

    HttpAttempt(
            Request request,
            Credentials credentials,
            Caller bare,
            Map<String, Duration> skews,
            TransportContext context)
            throws NotSent {
        this.request = request;
        this.credentials = credentials;
        this.bare = bare;
        this.skews = skews;
        this.context = context;
        reading = credentials.begin(request.timeout());
        outgoing = Assembly.of(request, reading, bare, context);
    }

    Outcome make() throws NotSent {
        try {
            return callAndJudge();
        } finally {
            for (ReplySink sink : request.replySinks()) {
                sink.noteSecrets(reading.secrets());
            }
        }
    }

    /** Whether the operation itself may have reached anyone. A check for a portal does not count. */
    boolean mayHaveArrived() {
        return mayHaveArrived;
    }

    private Outcome callAndJudge() throws NotSent {
        String suspected = request.past().appearance().portal();
        if (request.endpoint().replies().portalCheck() && !suspected.isEmpty() && portal().mayHaveSent(suspected)) {
            return Portal.outcome(suspected, false);
        }
        Answer answer = begin();
        if (answer instanceof Answer.Reply reply && (learnsSkew(reply) || renewsCredentials(reply))) {
            answer = begin();
        }
        if (piece != null) {
            return piece.outcome(last -> judge(new Redirects(outgoing.call(), last)));
        }
        Redirects redirects = new Redirects(outgoing.call(), answer);
        redirects.follow(request.endpoint(), this::call);
        return judge(redirects);
    }

    private Answer begin() throws NotSent {
        piece = Uploads.takes(request) ? Uploads.next(outgoing.call(), request, this::call) : null;
        if (piece != null) {
            return piece.answer();
        }
        SecretSource kindsUrl = request.endpoint().url();
        if (request.endpoint().makesFolders() && kindsUrl != null) {
            return new WebDav(outgoing.call(), reading.url(kindsUrl, "url"), request.endpoint(), this::call).send();
        }
        return call(outgoing.call());
    }

    private Answer call(Call call) throws NotSent {
        Instant now = context.clock()
                .now()
                .plus(
                        skews.isEmpty()
                                ? Duration.ZERO
                                : skews.getOrDefault(call.url().origin(), Duration.ZERO));
        Answer answer = bare.call(outgoing.authorized(call, request.endpoint(), now));
        mayHaveArrived |=
                !(answer instanceof Answer.None none) || none.outcome().is(Outcome.Mark.UNANSWERED);
        return answer;
    }

    /**
     * A device's clock may stay wrong for ever, so the server's is used. A refusal of a HEAD has only its date to show.
     */
    private boolean learnsSkew(Answer.Reply reply) {
        if (!request.speaksAws() || !reply.hasStatus(400, 401, 403)) {
            return false;
        }
        Instant now = context.clock().now();
        Duration skew = Duration.between(now, requireNonNullElse(RetryAfter.date(reply.header("date"), now), now));
        String origin = outgoing.call().url().origin();
        boolean news =
                skew.minus(skews.getOrDefault(origin, Duration.ZERO)).abs().compareTo(LEAST_SKEW) > 0;
        if (news) {
            skews.put(origin, skew);
        }
        return news;
    }

    /** Says whether they were refused, and have changed since they were read. */
    private boolean renewsCredentials(Answer.Reply reply) throws NotSent {
        boolean refused = reply.status() == 401
                ? request.endpoint().replies().statuses().getOrDefault(401, Outcome.Type.UNAVAILABLE)
                        == Outcome.Type.UNAVAILABLE
                : request.speaksAws() && AwsErrors.isStaleToken(reply);
        if (!refused || !outgoing.credentialed()) {
            return false;
        }
        reading.expire();
        Credentials.Reading fresh = credentials.begin(request.timeout());
        Outgoing again = Assembly.of(request, fresh, bare, context);
        if (fresh.secrets().equals(reading.secrets())) {
            return false;
        }
        reading.secrets().addAll(fresh.secrets());
        outgoing = again;
        return true;
    }

    private Outcome judge(Redirects redirects) throws NotSent {
        Outcome outcome = redirects.judge(ofLastCall(redirects));
        String look = redirects.answer() instanceof Answer.Reply reply ? look(redirects, reply) : "";
        for (String suspect : suspects(redirects, outcome, look)) {
            if (portal().mayHaveSent(suspect)) {
                return Portal.outcome(suspect, true);
            }
        }
        if (!(redirects.answer() instanceof Answer.Reply reply)) {
            return outcome;
        }
        outcome = outcome.withBodyBytes(reply.bodyBytes()).withLook(look);
        return outcome.type() == Outcome.Type.DONE
                ? outcome
                : outcome.keeping(outcome.kept().textOnly());
    }

    private Outcome ofLastCall(Redirects redirects) {
        if (!(redirects.answer() instanceof Answer.Reply reply)) {
            return ((Answer.None) redirects.answer()).outcome();
        }
        return new OutcomeTable(reply, request, outgoing, context.clock().now())
                .outcome(keep(reply, redirects.last().url()), this::secrets);
    }

    /** The reply as it may leave the transport. */
    private KeptReply keep(Answer.Reply reply, Url from) {
        Url base = from.origin().equals(outgoing.call().url().origin()) ? from : null;
        KeptReply kept = KeptReply.of(reply.headers(), reply.decoded(), base);
        if (!reply.payload().complete()) {
            kept = kept.asPart();
        }
        boolean holdsNothing = kept.isEmpty() && kept.text().length() == 0;
        return holdsNothing ? kept : kept.without(secrets());
    }

    /** The config's and the operation's own. */
    private List<String> secrets() {
        List<String> secrets = new ArrayList<>(reading.secrets());
        secrets.addAll(request.content().secrets());
        return secrets;
    }

    /** What to remember of a success, so that the next like it needs no check. */
    private String look(Redirects redirects, Answer.Reply reply) {
        if (redirects.wereFollowed() || !reply.isSuccess()) {
            return redirects.firstType();
        }
        if (piece != null) {
            return "";
        }
        if (request.endpoint().replies().portalCheck() && mayBeImpersonated()) {
            return Likeness.type(reply);
        }
        return Page.isPage(reply) ? Likeness.PAGE : "";
    }

    /**
     * The likenesses of the replies that may not be the server's word on this request. Under TLS only redirects are
     * suspected, since a whole site may be redirected to a login or to a maintenance page.
     */
    private List<String> suspects(Redirects redirects, Outcome outcome, String look) {
        if (!request.endpoint().replies().portalCheck()) {
            return List.of();
        }
        if (redirects.wereFollowed()) {
            return request.past().appearance().knows(redirects.firstType()) ? List.of() : redirects.suspects();
        }
        if (!(redirects.answer() instanceof Answer.Reply reply) || !isSuspected(reply, outcome, look)) {
            return List.of();
        }
        return Likeness.all(reply, outgoing.call().url());
    }

    /** Of a reply that no redirect led to. */
    private boolean isSuspected(Answer.Reply reply, Outcome outcome, String look) {
        Appearance known = request.past().appearance();
        if (reply.isSuccess()) {
            // A piece's success has already shown that it is from the server.
            return piece == null && mayBeImpersonated() && Portal.isSuspectedSuccess(reply, look, known);
        }
        boolean endsOperation = outcome.type() == Outcome.Type.DONE || outcome.is(Outcome.Mark.UNSURE);
        return (mayBeImpersonated() || endsOperation)
                && Portal.isSuspectedRedirect(reply, outgoing.call().url(), known);
    }

    /** Whether something else could answer in the server's place. */
    private boolean mayBeImpersonated() {
        return !outgoing.call().url().secure() || request.content().options().has(Options.Name.INSECURE);
    }

    private Portal portal() {
        return new Portal(outgoing.call(), bare);
    }
}
