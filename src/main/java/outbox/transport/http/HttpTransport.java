package outbox.transport.http;

import java.util.List;
import outbox.model.Outcome;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.Subprocesses;
import outbox.transport.TransportContext;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Proxies;
import outbox.transport.wire.Wire;

/** One attempt over HTTP: credentials, the request, the check for a portal, and the outcome. */
public final class HttpTransport {
    private final TransportContext surroundings;
    private final Credentials credentials;
    private final Wire wire;

    public HttpTransport(TransportContext surroundings, Subprocesses children) {
        this.surroundings = surroundings;
        credentials = new Credentials(surroundings, children);
        wire = new Wire(new Proxies(surroundings.environment()), surroundings.clock());
    }

    public Outcome send(Request request) throws NotSent {
        Credentials.Reading reading = credentials.begin(request.timeout());
        List<String> secrets = reading.secrets();
        Outgoing outgoing = Outgoing.of(request, reading, wire, surroundings);
        boolean checkPortal =
                request.endpoint().portalCheck() && !outgoing.call().url().secure();
        if (checkPortal && request.behindPortal() && Portal.isPresent(outgoing.call(), wire)) {
            return Portal.outcome(false);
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
        if (!(answer instanceof Answer.Reply reply)) {
            return ((Answer.None) answer).outcome();
        }
        if (checkPortal
                && Portal.isSuspected(reply, outgoing.call().url())
                && Portal.isPresent(outgoing.call(), wire)) {
            return Portal.outcome(true);
        }
        return OutcomeTable.outcome(reply, request, outgoing, secrets, surroundings.clock());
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
