package outbox.transport.http;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import outbox.config.Endpoint;
import outbox.model.Appearance;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/**
 * Tells a captive portal, a sinkhole or a carrier's page from the server. The check is a GET for a path that no server
 * has, without the operation's credentials. Only a portal gives that much the same reply as it gave the request.
 */
final class Portal {
    /** A server that has answered the request, and then drops this many checks, is ignoring unknown paths. */
    private static final int TRIES = 3;

    private static final int MOST_REDIRECTS = 3;

    private final Call request;
    private final Caller wire;

    Portal(Call request, Caller wire) {
        this.request = request;
        this.wire = wire;
    }

    /** Whether a reply that is no success is worth a check. Only a redirect can be. */
    static boolean isSuspectedRedirect(Answer.Reply reply, Url url, Appearance known) {
        if (!reply.hasStatus(302, 303, 307) || Redirects.upgrades(reply, url)) {
            return false;
        }
        Url location = Redirects.location(reply, url);
        return location == null || !known.knows(Likeness.type(location));
    }

    /** Whether a success of this {@link Likeness#type} is worth a check, where nothing shows who sent it. */
    static boolean isSuspectedSuccess(Answer.Reply reply, String type, Appearance known) {
        if (type.equals(Likeness.JSON) || known.knows(type)) {
            return false;
        }
        if (type.startsWith(Likeness.PAGE)) {
            return true;
        }
        boolean emptyPage = type.contains("html") && reply.payload().length() == 0;
        boolean likeAPortal = emptyPage || type.startsWith("image/") || Likeness.sendsElsewhere(reply);
        return reply.status() == 200 && (likeAPortal || !known.types().isEmpty());
    }

    /** @param sent the operation went out, and the reply may have been its server's after all */
    static Outcome outcome(String likeness, boolean sent) {
        String sign = likeness.startsWith(Likeness.REDIRECT)
                ? "every path is redirected to one place, as by a captive portal or a login"
                : "a captive portal or a sinkhole seems to be in the way";
        Set<Outcome.Mark> marks = EnumSet.of(Outcome.Mark.PORTAL, Outcome.Mark.SILENT);
        if (sent) {
            marks.add(Outcome.Mark.UNANSWERED);
        }
        String detail = sign + "; if it is the server's own reply, set portal_check = false";
        return Outcome.of(Outcome.Type.UNAVAILABLE, detail, marks).withLook(sent ? likeness : "");
    }

    /** Whether a portal may have sent the reply of this likeness. It may if the check cannot connect. */
    boolean mayHaveSent(String likeness) throws NotSent {
        Call check = check();
        for (int tries = 0; tries < TRIES; tries++) {
            Answer answer = wire.call(check);
            if (answer instanceof Answer.Reply reply) {
                return leadsTo(likeness, check, reply);
            }
            if (((Answer.None) answer).outcome().is(Outcome.Mark.SILENT)) {
                return true;
            }
        }
        return false;
    }

    /** Some portals show a POST their page, and redirect a GET to it. */
    private boolean leadsTo(String likeness, Call first, Answer.Reply firstReply) throws NotSent {
        Call call = first;
        Answer answer = firstReply;
        for (int redirects = 0; answer instanceof Answer.Reply reply; redirects++) {
            if (reply.status() == 511 || isAlike(reply, call.url(), likeness)) {
                return true;
            }
            Url location = Redirects.location(reply, call.url());
            if (location == null || !likeness.startsWith(Likeness.PAGE) || redirects == MOST_REDIRECTS) {
                return false;
            }
            boolean away = !location.origin().equals(call.url().origin());
            call = call.to("GET", location, call.headers(), null);
            if (away) {
                call = call.abroad(Endpoint.DEFAULT);
            }
            answer = wire.call(call);
        }
        // A portal's login is often out of reach, or has a certificate that nobody trusts.
        return true;
    }

    private static boolean isAlike(Answer.Reply reply, Url asked, String likeness) {
        boolean turnedAway = reply.hasStatus(403, 429, 503) && reply.payload().length() > 0;
        return (reply.status() < 400 || turnedAway)
                && Likeness.all(reply, asked).contains(likeness);
    }

    private Call check() {
        String path = "/outbox-portal-check-" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);
        List<Header> headers = request.headers().stream()
                .filter(header -> header.is("Host") || header.is("User-Agent"))
                .toList();
        Options options = request.options()
                .without(Options.Name.TARGET)
                .without(Options.Name.DIGEST)
                .without(Options.Name.ANY_AUTH);
        Call.Terms terms = Call.Terms.own(request.terms().tls(), request.timeout(), options);
        return new Call("GET", request.url().withTarget(path), headers, null, terms);
    }
}
