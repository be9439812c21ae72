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
 * @param configured the kind has a url on this origin
 * @param foreign the kind has a url, and this is another origin
 * @param secretUrl it is under a url that holds a secret
 */
record Target(Request request, Url url, boolean configured, boolean foreign, boolean secretUrl) {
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

        boolean secretUrl = relative && !reading.secrets().isEmpty();
        if (secretUrl && content.options().has(Options.Name.INSECURE)) {
            throw new NotSent(Outcome.Type.REJECTED, "it has -k, and the url of its kind holds a secret");
        }
        return new Target(request, url, configured, base != null && !configured, secretUrl);
    }

    /** Whether the origin is the kind's own, so that it gets the credentials. */
    boolean isHome() {
        if (request.content().options().has(Options.Name.INSECURE)) {
            // Without a check of the certificate, the origin could be anyone.
            return false;
        }
        return configured || (request.endpoint().isNamedFor(url) && (url.secure() || url.isLoopback()));
    }
}
