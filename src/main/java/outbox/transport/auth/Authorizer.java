package outbox.transport.auth;

import java.time.Instant;
import outbox.transport.NotSent;
import outbox.transport.wire.Call;

/** One kind of credentials. It sees a call with its final headers and bytes, each time one leaves for its origin. */
@FunctionalInterface
public interface Authorizer {
    Call authorize(Call call, Instant now) throws NotSent;
}
