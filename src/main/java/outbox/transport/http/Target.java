package outbox.transport.http;

import static java.util.Objects.requireNonNull;

import outbox.config.Endpoint;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.Options;
import outbox.request.Url;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;

/**
 * Where a request goes, and how far its kind's config trusts that place. An operation can name any origin, and what the
 * config holds is only for the kind's own.
 *
 * @param home the origin is the kind's own, so it gets the credentials
 * @param foreign the kind has a url, and this is another origin
 * @param secretUrl it is under a url that holds a secret
 */
record Target(Url url, boolean home, boolean foreign, boolean secretUrl) {
    static Target of(Request request, Credentials.Reading reading) throws NotSent {
        Content content = request.content();
        Endpoint endpoint = request.endpoint();
        Url base = endpoint.url() == null ? null : reading.url(endpoint.url(), "url");
        boolean relative = Url.isRelative(content.url());
        if (relative && base == null) {
            throw new NotSent("the kind has no url in the config");
        }
        Url url = relative ? requireNonNull(base).under(content.url()) : Url.parse(content.url());
        boolean configured = base != null && base.origin().equals(url.origin());
        if (content.options().has(Options.Name.FOREIGN_URL) && !configured) {
            throw NotSent.invalid("its URL came from a reply, and is on another origin, " + url.origin()
                    + ". To allow that, give the follower a --kind that has this origin as its url");
        }

        // Without a check of the certificate, the origin could be anyone.
        boolean insecure = content.options().has(Options.Name.INSECURE);
        boolean secretUrl = relative && !reading.secrets().isEmpty();
        if (insecure && secretUrl) {
            throw new NotSent(Outcome.Type.REJECTED, "it has -k, and the url of its kind holds a secret");
        }
        boolean named = endpoint.isNamedFor(url) && (url.secure() || url.isLoopback());
        return new Target(url, (configured || named) && !insecure, base != null && !configured, secretUrl);
    }
}
