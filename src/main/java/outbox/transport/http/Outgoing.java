package outbox.transport.http;

import java.time.Instant;
import java.util.List;
import outbox.config.Endpoint;
import outbox.transport.NotSent;
import outbox.transport.auth.Authorizer;
import outbox.transport.wire.Call;

/**
 * A request, joined with its kind's config.
 *
 * @param call without its credentials, which {@code authorizers} add
 * @param credentialed whether credentials from the config go with it
 * @param withheld the kind has credentials, and they are not for this origin
 */
record Outgoing(Call call, List<Authorizer> authorizers, boolean credentialed, boolean withheld) {
    /** Any call of the attempt, as it may leave: with the credentials only for their own origin. */
    Call authorized(Call next, Endpoint endpoint, Instant now) throws NotSent {
        if (!next.url().origin().equals(call.url().origin())) {
            return next.abroad(endpoint);
        }
        for (Authorizer authorizer : authorizers) {
            next = authorizer.authorize(next, now);
        }
        return next;
    }
}
