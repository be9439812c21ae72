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
}
