package outbox.transport.wire;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.ReplyFile;
import outbox.config.Endpoint;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;

/** An HTTP request as it goes on the wire. */
public record Call(
        String method,
        Url url,
        List<Header> headers,
        @Nullable Body body,
        Endpoint.Tls tls,
        Duration timeout,
        Options options,
        List<ReplyFile> replyFiles) {
    public Call(String method, Url url, List<Header> headers, @Nullable Body body, Endpoint.Tls tls, Duration timeout) {
        this(method, url, headers, body, tls, timeout, Options.NONE, List.of());
    }

    /** Another request on the same terms. */
    public Call to(String otherMethod, Url otherUrl, List<Header> otherHeaders, @Nullable Body otherBody) {
        return new Call(otherMethod, otherUrl, otherHeaders, otherBody, tls, timeout, options, replyFiles);
    }

    /** With each of {@code newer} in place of any header of its name. */
    public Call with(List<Header> newer) {
        List<Header> all = new ArrayList<>(headers);
        newer.forEach(header -> all.removeIf(old -> old.is(header.name())));
        all.addAll(newer);
        return to(method, url, all, body);
    }

    /** Without what was meant for the origin that it first had: credentials, and the headers of the config. */
    public Call abroad(Endpoint endpoint) {
        List<Header> kept = new ArrayList<>(headers);
        kept.removeIf(header -> !header.is(endpoint.keyHeader())
                && (Secrets.isSecret(header)
                        || header.is("Host")
                        || endpoint.headers().keySet().stream().anyMatch(header::is)));
        return new Call(
                method, url, kept, body, tls.withoutCertificate(), timeout, options.withoutCredentials(), replyFiles);
    }

    /** Empty if it has none. */
    public String header(String name) {
        for (Header header : headers) {
            if (header.is(name)) {
                return header.value();
            }
        }
        return "";
    }

    public Duration connectTimeout() {
        return options.has(Options.Name.CONNECT_TIMEOUT_MS)
                ? Duration.ofMillis(options.number(Options.Name.CONNECT_TIMEOUT_MS))
                : timeout;
    }
}
