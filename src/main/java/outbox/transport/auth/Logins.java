package outbox.transport.auth;

import java.util.List;
import outbox.config.Endpoint;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Caller;
import outbox.util.Clock;

/** From the ways of signing in to their authorizers. */
public final class Logins {

    private Logins() {}

    /** It reads the secrets now, and fetches any token. */
    public static Authorizer of(
            Endpoint.Login login,
            Request request,
            String origin,
            Credentials.Reading reading,
            Caller caller,
            Clock clock)
            throws NotSent {
        if (login instanceof Endpoint.Aws aws) {
            return ofAws(aws, reading);
        }
        String value;
        if (login instanceof Endpoint.Basic basic) {
            String pair =
                    reading.read(basic.user(), "basic.user") + ":" + reading.secret(basic.password(), "basic.password");
            value = Header.basic(Header.AUTHORIZATION, pair).value();
        } else if (login instanceof Endpoint.Bearer bearer) {
            value = "Bearer " + reading.secret(bearer.token(), "bearer");
        } else {
            value = "Bearer " + OAuth.token((Endpoint.OAuth2) login, request, origin, reading, caller, clock);
        }
        List<Header> header = List.of(reading.header(Header.AUTHORIZATION, value));
        return (call, now) -> call.with(header);
    }

    /** From {@link Options.Name#AWS_SIGV4}. */
    public static Authorizer ofOption(String option) throws NotSent {
        String[] parts = option.split(":", 4);
        if (parts.length < 4) {
            throw new NotSent(Outcome.Type.REJECTED, "its option aws_sigv4 is not region:service:key:secret");
        }
        return new SigV4(parts[0], parts[1], parts[2], parts[3], null);
    }

    /** The key's id and the token go into headers, so they are checked as headers are. */
    private static Authorizer ofAws(Endpoint.Aws aws, Credentials.Reading reading) throws NotSent {
        String givenId = reading.read(aws.keyId(), "aws_sigv4.access_key_id");
        String keyId = reading.header("X-Amz-Credential", givenId).value();
        String secret = reading.secret(aws.secret(), "aws_sigv4.secret_access_key");
        String token = null;
        if (aws.token() != null) {
            String givenToken = reading.secret(aws.token(), "aws_sigv4.session_token");
            token = reading.header("X-Amz-Security-Token", givenToken).value();
        }
        return new SigV4(aws.region(), aws.service(), keyId, secret, token);
    }
}
