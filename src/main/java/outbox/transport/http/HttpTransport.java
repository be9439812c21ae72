package outbox.transport.http;

import java.util.List;
import outbox.model.Outcome;
import outbox.request.KeptReply;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.Subprocesses;
import outbox.transport.TransportContext;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Wire;

/** One attempt over HTTP: credentials, the request, the check for a portal, and the outcome. */
public final class HttpTransport {
    private final TransportContext surroundings;
    private final Credentials credentials;
    private final Wire wire;

    public HttpTransport(TransportContext surroundings, Subprocesses children) {
        this.surroundings = surroundings;
        credentials = new Credentials(surroundings, children);
        wire = new Wire(surroundings.environment(), surroundings.clock());
    }

    public Outcome send(Request request) throws NotSent {
        Credentials.Reading reading = credentials.begin(request.timeout());
        List<String> secrets = reading.secrets();
        Outgoing outgoing = Outgoing.of(request, reading, wire, surroundings);
        boolean checkPortal = request.endpoint().portalCheck()
                && (!outgoing.call().url().secure()
                        || request.content().options().has(Options.Name.INSECURE));
        String portal = request.appearance().portal();
        if (checkPortal && !portal.isEmpty() && Portal.isPresent(outgoing.call(), portal, wire)) {
            return Portal.outcome(portal, false);
        }

        Answer answer = wire.call(outgoing.call());
        if (refusesCredentials(answer, request, outgoing)) {
            reading.expire();
            Credentials.Reading fresh = credentials.begin(request.timeout());
            Outgoing again = Outgoing.of(request, fresh, wire, surroundings);
            if (!fresh.secrets().equals(secrets)) {
                secrets.addAll(fresh.secrets());
                outgoing = again;
                answer = wire.call(again.call());
            }
        }
        Call first = outgoing.call();
        Redirects followed = Redirects.follow(first, answer, request.endpoint(), wire);
        if (checkPortal && followed.areSuspect() && Portal.isPresent(first, Portal.REDIRECT, wire)) {
            return Portal.outcome(Portal.REDIRECT, true);
        }
        if (!(followed.answer() instanceof Answer.Reply reply)) {
            return followed.judge(((Answer.None) followed.answer()).outcome(), false);
        }
        boolean direct = followed.count() == 0;
        if (checkPortal
                && direct
                && Portal.isSuspected(reply, first.url(), request.appearance())
                && Portal.isPresent(first, Portal.likeness(reply, first.url()), wire)) {
            return Portal.outcome(Portal.likeness(reply, first.url()), true);
        }
        Outcome outcome = followed.judge(
                OutcomeTable.outcome(reply, request, outgoing, secrets, surroundings.clock()), first.body() != null);
        Url last = followed.last().url();
        return outcome.with(
                        reply.sentBytes(),
                        checkPortal && direct && reply.isSuccess() ? Portal.type(reply, first.url()) : "")
                .keeping(
                        outcome.type() != Outcome.Type.DONE
                                ? KeptReply.NONE
                                : KeptReply.of(
                                                reply.headers(),
                                                reply.decoded(),
                                                last.origin().equals(first.url().origin()) ? last : null)
                                        .without(secrets));
    }

    public void abort() {
        wire.abort();
    }

    private static boolean refusesCredentials(Answer answer, Request request, Outgoing outgoing) {
        return answer instanceof Answer.Reply reply
                && reply.status() == 401
                && outgoing.credentialed()
                && request.endpoint().statuses().getOrDefault(401, Outcome.Type.UNAVAILABLE)
                        == Outcome.Type.UNAVAILABLE;
    }
}
