package outbox.transport.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Call;
import outbox.util.Failure;

/** Standard Webhooks, version 1, over the body before any compression. */
public record WebhookSignature(Request request, String secret) implements Authorizer {

    /** The GET that follows a redirect has no key, and is not the message. */
    @Override
    public Call authorize(Call call, Instant now) throws NotSent {
        return call.header(request.endpoint().keyHeader()).isEmpty() ? call : call.with(signature(now));
    }

    private List<Header> signature(Instant now) throws NotSent {
        String timestamp = String.valueOf(now.getEpochSecond());
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(Secrets.signingKey(secret), "HmacSHA256"));
            mac.update((request.key() + "." + timestamp + ".").getBytes(UTF_8));
            request.content().bodyOrEmpty().scan(mac::update);
            return List.of(
                    Header.of("webhook-id", request.key()),
                    Header.of("webhook-timestamp", timestamp),
                    Header.of("webhook-signature", "v1," + Base64.getEncoder().encodeToString(mac.doFinal())));
        } catch (Failure | GeneralSecurityException e) {
            throw new NotSent("cannot sign: " + Failure.cause(e));
        }
    }
}
