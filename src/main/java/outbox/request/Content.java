package outbox.request;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;

/**
 * What an operation sends.
 *
 * @param url as given: absolute, or relative to the kind's {@code url}
 * @param body null for a request without one, and in a receipt
 */
public record Content(
        String method,
        String url,
        Headers headers,
        Options options,
        @Nullable Body body) {
    public Content(String method, String url, Headers headers, @Nullable Body body) {
        this(method, url, headers, Options.NONE, body);
    }

    public Content at(String otherUrl, Headers otherHeaders) {
        return new Content(method, otherUrl, otherHeaders, options, body);
    }

    public Content with(Options other) {
        return new Content(method, url, headers, other, body);
    }

    public Body bodyOrEmpty() {
        return body == null ? Body.EMPTY : body;
    }

    /** Those in its URL and headers. */
    public List<String> secrets() {
        return Secrets.in(url, headers.list());
    }

    public Content withBody(@Nullable Body other) {
        return new Content(method, url, headers, options, other);
    }

    /** Whether it replaces what is at the URL, so that an older write sent later would undo it. */
    public boolean overwrites() {
        return method.equals("PUT") || method.equals("PATCH") || method.equals("DELETE");
    }

    /** The longer of its own and its kind's. */
    public Duration timeout(Duration ofKind) {
        return Duration.ofMillis(Math.max(ofKind.toMillis(), options.number(Options.Name.TIMEOUT_MS)));
    }

    /**
     * Its method, URL and headers, without what differs between requests that do the same job: the name of an uploaded
     * file, the query of a GET, and the headers that describe the body.
     */
    public Content address() {
        Header type = headers.find(Header.CONTENT_TYPE);
        String place = url;
        if (method.equals("GET")) {
            place = Url.withoutQuery(url);
        } else if (method.equals("PUT") && (type == null || !type.implied())) {
            String path = Url.withoutQuery(url);
            int name = path.lastIndexOf('/') + 1;
            place = Url.isRelative(url) || name > Url.authorityEnd(url) ? path.substring(0, name) : path;
        }
        List<Header> kept = headers.list();
        kept.removeIf(Header::describesBody);
        return new Content(method, place, Headers.of(kept), null);
    }
}
