package outbox.transport.wire;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.ReplySink;
import outbox.config.Endpoint;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.util.Limits;

/** An HTTP request as it goes on the wire. */
public record Call(
        String method,
        Url url,
        List<Header> headers,
        @Nullable Body body,
        Terms terms) {
    /**
     * How a call is made, whatever it asks for.
     *
     * @param replySinks of the callers who wait for the whole reply
     * @param replyBytes how much of the reply is held in memory
     */
    public record Terms(
            Endpoint.Tls tls, Duration timeout, Options options, List<ReplySink> replySinks, int replyBytes) {
        /** For a call of outbox's own, whose reply no caller waits for. */
        public static Terms own(Endpoint.Tls tls, Duration timeout, Options options) {
            return new Terms(tls, timeout, options, List.of(), Limits.REPLY_BYTES);
        }

        /** For the call that follows a redirect. Callers get {@code head}, the redirect's, before that call's own. */
        public Terms afterRedirect(String head) {
            List<ReplySink> sinks =
                    replySinks.stream().map(sink -> sink.after(head)).toList();
            return new Terms(tls, timeout, options.without(Options.Name.TARGET), sinks, replyBytes);
        }

        private Terms withoutCredentials() {
            return new Terms(tls.withoutCertificate(), timeout, options.withoutCredentials(), replySinks, replyBytes);
        }
    }

    public Options options() {
        return terms.options;
    }

    public Duration timeout() {
        return terms.timeout;
    }

    /** Another request on the same terms. */
    public Call to(String otherMethod, Url otherUrl, List<Header> otherHeaders, @Nullable Body otherBody) {
        return new Call(otherMethod, otherUrl, otherHeaders, otherBody, terms);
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
        return new Call(method, url, kept, body, terms.withoutCredentials());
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
        return options().has(Options.Name.CONNECT_TIMEOUT_MS)
                ? Duration.ofMillis(options().number(Options.Name.CONNECT_TIMEOUT_MS))
                : timeout();
    }
}
