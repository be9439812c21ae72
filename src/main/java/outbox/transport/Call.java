package outbox.transport;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import outbox.operation.Body;
import outbox.operation.Endpoint;
import outbox.operation.Header;
import outbox.operation.Url;

/** An HTTP request as it goes on the wire. */
record Call(
        String method,
        Url url,
        List<Header> headers,
        @Nullable Body body,
        Endpoint.Tls tls,
        Duration timeout) {}
