package outbox.transport.wire;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.body.ReplyFile;
import outbox.config.Endpoint;
import outbox.request.Header;
import outbox.request.Options;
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

    public Duration connectTimeout() {
        return options.has(Options.Name.CONNECT_TIMEOUT_MS)
                ? Duration.ofMillis(options.number(Options.Name.CONNECT_TIMEOUT_MS))
                : timeout;
    }
}
