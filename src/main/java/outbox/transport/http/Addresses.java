package outbox.transport.http;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import outbox.body.Text;
import outbox.config.SecretSource;
import outbox.model.Cause;
import outbox.model.Outcome;
import outbox.request.Url;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.util.Clock;
import outbox.util.Durations;

/**
 * Chooses among a kind's urls. The next is tried only when nothing could be sent to the one before, so one attempt
 * reaches at most one server. An address that could not be reached rests: for a while it is tried last.
 */
final class Addresses {
    /** Prepares the attempt for a request whose endpoint has one url at most. */
    interface Attempts {
        HttpAttempt of(Request request) throws NotSent;
    }

    /** A rest is this many times as long as the failure took, so a dead address costs little however it fails. */
    private static final int REST_FACTOR = 50;

    private static final Duration LONGEST_REST = Duration.ofMinutes(3);

    private final Credentials credentials;
    private final Clock clock;

    /** The uptime at which each rest ends. */
    private final Map<SecretSource, Duration> rests = new ConcurrentHashMap<>();

    Addresses(Credentials credentials, Clock clock) {
        this.credentials = credentials;
        this.clock = clock;
    }

    Outcome send(Request request, Attempts attempts) throws NotSent {
        if (request.endpoint().urls().size() < 2) {
            return attempts.of(request).make();
        }
        if (!Url.isRelative(request.content().url())) {
            return attempts.of(at(request, homeOfWholeUrl(request))).make();
        }
        return tryInTurn(request, attempts);
    }

    /** A {@link NotSent} ends the turns: a secret or a token that is missing is missing for every address. */
    private Outcome tryInTurn(Request request, Attempts attempts) throws NotSent {
        List<SecretSource> urls = request.endpoint().urls();
        Map<SecretSource, Outcome> failures = new HashMap<>();
        for (SecretSource url : restingLast(urls)) {
            try {
                read(url, request);
            } catch (NotSent unreadable) {
                failures.put(url, unreadable.outcome());
                continue;
            }
            HttpAttempt attempt = attempts.of(at(request, url));
            Duration began = clock.uptime();
            Outcome outcome = attempt.make();
            boolean movesOn = !attempt.mayHaveArrived()
                    && outcome.type() == Outcome.Type.UNAVAILABLE
                    && outcome.cause() != Cause.STOPPED;
            if (movesOn) {
                rest(url, clock.uptime().minus(began).multipliedBy(REST_FACTOR));
                failures.put(url, outcome);
            } else {
                // A portal takes requests quickly, and each that it takes costs an attempt.
                rest(url, outcome.is(Outcome.Mark.PORTAL) ? LONGEST_REST : Duration.ZERO);
                return outcome;
            }
        }
        // The device is offline, which says nothing against any one address.
        urls.forEach(rests::remove);
        return together(urls, failures);
    }

    private List<SecretSource> restingLast(List<SecretSource> urls) {
        List<SecretSource> ready = new ArrayList<>();
        List<SecretSource> resting = new ArrayList<>();
        for (SecretSource url : urls) {
            Duration end = rests.get(url);
            (end == null || clock.hasReached(end) ? ready : resting).add(url);
        }
        ready.addAll(resting);
        return ready;
    }

    private void rest(SecretSource url, Duration time) {
        rests.put(url, clock.uptime().plus(Durations.shorter(time, LONGEST_REST)));
    }

    /** The url on the origin of the request's own URL, which earns it the credentials; otherwise the first. */
    private SecretSource homeOfWholeUrl(Request request) throws NotSent {
        String origin = Url.originOf(request.content().url());
        NotSent unreadable = null;
        for (SecretSource url : request.endpoint().urls()) {
            try {
                if (read(url, request).origin().equals(origin)) {
                    return url;
                }
            } catch (NotSent e) {
                unreadable = e;
            }
        }
        if (unreadable != null) {
            // That url may be on this origin, and the request must not go there without its credentials.
            throw unreadable;
        }
        return request.endpoint().urls().get(0);
    }

    private Url read(SecretSource url, Request request) throws NotSent {
        return credentials.begin(request.timeout()).url(url, "url");
    }

    private static Request at(Request request, SecretSource url) {
        Request.Terms terms = request.terms();
        return new Request(
                request.identity(),
                request.content(),
                request.past(),
                new Request.Terms(
                        terms.endpoint().at(url), terms.timeout(), terms.gzip(), terms.room(), terms.replyBytes()),
                request.replySinks());
    }

    /** The first address's failure, with words that give the cause at each. */
    private static Outcome together(List<SecretSource> urls, Map<SecretSource, Outcome> failures) {
        StringJoiner causes = new StringJoiner("; ");
        int share = Math.max(40, Outcome.DETAIL_CHARS / urls.size() - 2);
        for (int i = 0; i < urls.size(); i++) {
            SecretSource url = urls.get(i);
            String name = url instanceof SecretSource.Literal literal
                    ? Url.parse(literal.value()).authority()
                    : "url[" + (i + 1) + "]";
            causes.add(
                    Text.shorten(name + ": " + requireNonNull(failures.get(url)).detail(), share));
        }
        return requireNonNull(failures.get(urls.get(0))).saying(causes.toString());
    }
}
