package outbox.transport.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonToken;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import outbox.body.Body;
import outbox.body.Json;
import outbox.config.Endpoint;
import outbox.model.Cause;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.wire.Answer;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;
import outbox.transport.wire.RetryAfter;
import outbox.util.Clock;
import outbox.util.Durations;
import outbox.util.Failure;

/** The client credentials grant of RFC 6749, section 4.4. */
final class OAuth {
    private static final Duration UNTIL_REFUSED = Duration.ofDays(365);
    private static final long MARGIN_MILLIS = 30_000;

    private OAuth() {}

    /** The kind's client certificate goes along only if the token comes from the kind's own {@code origin}. */
    static String token(
            Endpoint.OAuth2 login,
            Request request,
            String origin,
            Credentials.Reading reading,
            Caller wire,
            Clock clock)
            throws NotSent {
        Url url = reading.url(login.tokenUrl(), "oauth2.token_url");
        String id = reading.read(login.clientId(), "oauth2.client_id");
        String secret = reading.secret(login.clientSecret(), "oauth2.client_secret");
        reading.secrets().add(encode(secret));
        Map<String, String> fields = new LinkedHashMap<>(Map.of("grant_type", "client_credentials"));
        fields.putAll(login.params());
        List<Header> headers =
                new ArrayList<>(List.of(Header.of(Header.CONTENT_TYPE, Header.FORM), Header.of("Accept", Header.JSON)));
        if (login.inForm()) {
            fields.put("client_id", id);
            fields.put("client_secret", secret);
        } else {
            headers.add(Header.basic(Header.AUTHORIZATION, encode(id) + ":" + encode(secret)));
        }
        StringJoiner form = new StringJoiner("&");
        fields.forEach((name, value) -> form.add(encode(name) + "=" + encode(value)));
        Endpoint.Tls tls = request.endpoint().tls();
        Call.Terms terms = Call.Terms.own(
                url.origin().equals(origin) ? tls : tls.withoutCertificate(), request.timeout(), Options.NONE);
        Call call = new Call("POST", url, headers, Body.of(form.toString()), terms);
        String token = reading.shared(
                List.of(url.origin(), url.target(), id, secret, form.toString()),
                () -> fetch(call, wire, reading.secrets(), clock));
        reading.secrets().add(token);
        return token;
    }

    private static Credentials.Fetched fetch(Call call, Caller wire, List<String> secrets, Clock clock) throws NotSent {
        String failed = "no OAuth2 token from " + call.url().authority() + ": ";
        Answer answer = wire.call(call);
        if (!(answer instanceof Answer.Reply reply)) {
            Outcome outcome = ((Answer.None) answer).outcome();
            throw new NotSent(failed + outcome.detail(), requireNonNullElse(outcome.cause(), Cause.OTHER));
        }
        if (!reply.isSuccess()) {
            List<String> all = new ArrayList<>(secrets);
            all.addAll(Secrets.in(call.url().target(), call.headers()));
            throw new NotSent(
                    failed + reply.status() + " " + Secrets.quote(reply.decoded(), all),
                    RetryAfter.of(reply, clock.now()));
        }
        try {
            Json.Scalar token = Json.at(reply.decoded(), "/access_token");
            Json.Scalar expiresIn = Json.at(reply.decoded(), "/expires_in");
            if (token != null
                    && token.token() == JsonToken.VALUE_STRING
                    && !token.text().isEmpty()) {
                return new Credentials.Fetched(
                        token.text(), expiresIn == null ? UNTIL_REFUSED : life(expiresIn.text()));
            }
        } catch (Failure notJson) {
            // Reported below. The parser's words could quote a token.
        }
        throw new NotSent(failed + "its reply holds no access_token");
    }

    /** A little short, so that the token does not expire on its way to the server. */
    private static Duration life(String seconds) {
        if (!seconds.matches("\\d{1,8}(\\.\\d+)?")) {
            return UNTIL_REFUSED;
        }
        Duration whole = Durations.parse(seconds);
        return whole.minusMillis(Math.min(MARGIN_MILLIS, whole.toMillis() / 10));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }
}
