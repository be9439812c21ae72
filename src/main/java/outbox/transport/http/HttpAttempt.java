package outbox.transport.http;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;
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
        outgoing = Outgoing.of(request, reading, bare, context);
    }

    Outcome make() throws NotSent {
        String portal = request.appearance().portal();
        if (checksPortal() && !portal.isEmpty() && Portal.isPresent(outgoing.call(), portal, bare)) {
            return Portal.outcome(portal, false);
        }
        Answer answer = begin();
        if (answer instanceof Answer.Reply reply && (learnsSkew(reply) || renewsCredentials(reply))) {
            answer = begin();
        }
        return piece == null
                ? judge(Redirects.follow(outgoing.call(), answer, request.endpoint(), this::call))
                : piece.outcome(request, last -> judge(new Redirects(outgoing.call(), last, 0, 0, true)));
    }

    private Answer begin() throws NotSent {
        piece = Uploads.takes(request) ? Uploads.next(outgoing.call(), request, this::call) : null;
        return piece == null ? call(outgoing.call()) : piece.answer();
    }

    private Answer call(Call call) throws NotSent {
        Instant now = context.clock().now();
        return bare.call(outgoing.authorized(
                call,
                request.endpoint(),
                skews.isEmpty() ? now : now.plus(skews.getOrDefault(call.url().origin(), Duration.ZERO))));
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
        Outgoing again = Outgoing.of(request, fresh, bare, context);
        if (fresh.secrets().equals(reading.secrets())) {
            return false;
        }
        reading.secrets().addAll(fresh.secrets());
        outgoing = again;
        return true;
    }

    private Outcome judge(Redirects followed) throws NotSent {
        Call first = outgoing.call();
        if (checksPortal() && followed.areSuspect() && Portal.isPresent(first, Portal.REDIRECT, bare)) {
            return Portal.outcome(Portal.REDIRECT, true);
        }
        if (!(followed.answer() instanceof Answer.Reply reply)) {
            return followed.judge(((Answer.None) followed.answer()).outcome(), false);
        }
        // A piece's success has already shown that it is from the server.
        boolean direct = checksPortal() && followed.count() == 0 && (piece == null || !reply.isSuccess());
        if (direct
                && Portal.isSuspected(reply, first.url(), request.appearance())
                && Portal.isPresent(first, Portal.likeness(reply, first.url()), bare)) {
            return Portal.outcome(Portal.likeness(reply, first.url()), true);
        }
        Outcome outcome = followed.judge(
                        OutcomeTable.outcome(reply, request, outgoing, reading.secrets(), context.clock()),
                        first.body() != null)
                .with(reply.sentBytes(), direct && reply.isSuccess() ? Portal.type(reply, first.url()) : "");
        Url last = followed.last().url();
        return outcome.type() != Outcome.Type.DONE
                ? outcome
                : outcome.keeping(KeptReply.of(
                                reply.headers(),
                                reply.decoded(),
                                last.origin().equals(first.url().origin()) ? last : null)
                        .without(reading.secrets()));
    }

    private boolean checksPortal() {
        return request.endpoint().replies().portalCheck()
                && (!outgoing.call().url().secure()
                        || request.content().options().has(Options.Name.INSECURE));
    }
}
