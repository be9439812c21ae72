package outbox.transport.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.config.Endpoint;
import outbox.config.SecretSource;
import outbox.model.Outcome;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.transport.Credentials;
import outbox.transport.NotSent;
import outbox.transport.Request;
import outbox.transport.TransportContext;
import outbox.transport.wire.Call;
import outbox.transport.wire.Wire;
import outbox.util.Failure;

/**
 * A request, joined with its kind's config.
 *
 * @param credentialed whether credentials from the config went into it
 * @param withheld the kind has credentials, and they are not for this origin
 */
record Outgoing(Call call, boolean credentialed, boolean withheld) {
    private static final String AUTHORIZATION = "Authorization";
    private static final String SIGNATURE = "webhook-";

    private interface Grant {
        String token(Endpoint.OAuth2 login) throws NotSent;
    }

    static Outgoing of(Request request, Credentials.Reading reading, Wire wire, TransportContext surroundings)
            throws NotSent {
        Content content = request.content();
        Endpoint endpoint = request.endpoint();
        Url base = null;
        if (endpoint.url() != null) {
            String text = reading.read(endpoint.url(), "url");
            base = url(text, "url");
            reading.secrets().addAll(Secrets.in(text, List.of()));
        }
        boolean relative = Url.isRelative(content.url());
        if (relative && base == null) {
            throw new NotSent("the kind has no url in the config");
        }
        boolean credentialed = relative && !reading.secrets().isEmpty();
        Url url = relative ? requireNonNull(base).under(content.url()) : Url.parse(content.url());
        // What the config holds is for its own origin, and an operation can name any other.
        // Without a check of the certificate, that origin could be anyone.
        boolean insecure = content.options().has(Options.Name.INSECURE);
        boolean home = base != null && base.origin().equals(url.origin()) && !insecure;
        if (insecure && credentialed) {
            throw new NotSent(Outcome.Type.REJECTED, "it has -k, and the url of its kind holds a secret");
        }

        boolean withheld = !home && (endpoint.login() != null || endpoint.sign() != null);

        List<Header> stored = content.headers().list();
        List<Header> headers = new ArrayList<>();
        for (Header header : stored) {
            if (!header.implied() && !header.is(endpoint.keyHeader())) {
                headers.add(header);
            }
        }
        for (Map.Entry<String, SecretSource> entry : endpoint.headers().entrySet()) {
            String name = entry.getKey();
            boolean secret = !(entry.getValue() instanceof SecretSource.Literal literal)
                    || Secrets.isSecret(Header.of(name, literal.value()));
            withheld |= secret && !home;
            if (!has(headers, name)
                    && (home || (!secret && (base == null || base.origin().equals(url.origin()))))) {
                Header header = header(
                        name,
                        secret
                                ? reading.secret(entry.getValue(), "headers." + name)
                                : reading.read(entry.getValue(), name));
                reading.secrets().addAll(Secrets.in("", List.of(header)));
                headers.add(header);
                credentialed |= secret;
            }
        }
        if (home && endpoint.login() != null && !has(headers, AUTHORIZATION)) {
            Header header = authorization(
                    endpoint.login(),
                    reading,
                    oauth -> OAuth.token(oauth, request, url.origin(), reading, wire, surroundings.clock()));
            reading.secrets().addAll(Secrets.in("", List.of(header)));
            headers.add(header);
            credentialed = true;
        }
        if (home && endpoint.sign() != null) {
            headers.removeIf(header -> header.is(SIGNATURE + "id")
                    || header.is(SIGNATURE + "timestamp")
                    || header.is(SIGNATURE + "signature"));
            headers.addAll(signature(
                    request,
                    reading.secret(endpoint.sign(), "sign"),
                    surroundings.clock().now()));
            credentialed = true;
        }
        if (url.userInfo() != null && content.options().login() == null) {
            String pair = Url.decode(url.userInfo());
            addIfAbsent(headers, Header.basic(AUTHORIZATION, pair.contains(":") ? pair : pair + ":"));
        }
        for (Header header : stored) {
            if (header.implied()) {
                addIfAbsent(headers, header);
            }
        }
        addIfAbsent(headers, Header.implied("User-Agent", surroundings.userAgent()));
        addIfAbsent(headers, Header.implied("Accept", "*/*"));
        // As in curl, these defaults are switched off by an empty value.
        headers.removeIf(header -> header.value().isEmpty()
                && (header.is("User-Agent")
                        || (header.is("Accept") && header.implied())
                        || header.is(Header.CONTENT_TYPE)));
        String key = request.key();
        headers.add(Header.implied(
                endpoint.keyHeader(),
                endpoint.keyQuoted() ? '"' + key.replace("\\", "\\\\").replace("\"", "\\\"") + '"' : key));

        Body body = content.body();
        if (body != null && content.method().equalsIgnoreCase("OPTIONS")) {
            // HTTP demands a type here, and the library enforces that.
            addIfAbsent(headers, Header.implied(Header.CONTENT_TYPE, "application/octet-stream"));
        }
        if (request.gzip() && body != null && !has(headers, "Content-Encoding")) {
            body = Gzip.of(body);
            headers.add(Header.implied("Content-Encoding", "gzip"));
        }
        Endpoint.Tls tls = (base == null && !insecure) || home
                ? endpoint.tls()
                : endpoint.tls().withoutCertificate();
        return new Outgoing(
                new Call(
                        content.method(),
                        url,
                        headers,
                        body,
                        tls,
                        request.timeout(),
                        content.options(),
                        request.replyFiles()),
                credentialed,
                withheld);
    }

    static Url url(String text, String key) throws NotSent {
        try {
            return Url.parse(text);
        } catch (Failure e) {
            throw new NotSent("what was read for " + key + " is not an http or https URL");
        }
    }

    private static Header authorization(Endpoint.Login login, Credentials.Reading reading, Grant grant) throws NotSent {
        if (login instanceof Endpoint.Basic basic) {
            return Header.basic(
                    AUTHORIZATION,
                    reading.read(basic.user(), "basic.user") + ":"
                            + reading.secret(basic.password(), "basic.password"));
        }
        String token = login instanceof Endpoint.Bearer bearer
                ? reading.secret(bearer.token(), "bearer")
                : grant.token((Endpoint.OAuth2) login);
        return header(AUTHORIZATION, "Bearer " + token);
    }

    /** Standard Webhooks, version 1, over the body before any compression. */
    private static List<Header> signature(Request request, String secret, Instant now) throws NotSent {
        String timestamp = String.valueOf(now.getEpochSecond());
        try {
            Mac mac = Mac.getInstance("HmacSHA256");
            mac.init(new SecretKeySpec(Secrets.signingKey(secret), "HmacSHA256"));
            mac.update((request.key() + "." + timestamp + ".").getBytes(UTF_8));
            request.content().bodyOrEmpty().scan(mac::update);
            return List.of(
                    Header.of(SIGNATURE + "id", request.key()),
                    Header.of(SIGNATURE + "timestamp", timestamp),
                    Header.of(
                            SIGNATURE + "signature", "v1," + Base64.getEncoder().encodeToString(mac.doFinal())));
        } catch (Failure | GeneralSecurityException e) {
            throw new NotSent("cannot sign: " + Failure.cause(e));
        }
    }

    private static Header header(String name, String value) throws NotSent {
        try {
            return Header.of(name, value);
        } catch (Failure e) {
            throw new NotSent("from the config, " + e.sentence());
        }
    }

    private static void addIfAbsent(List<Header> headers, Header header) {
        if (!has(headers, header.name())) {
            headers.add(header);
        }
    }

    private static boolean has(List<Header> headers, String name) {
        for (Header header : headers) {
            if (header.is(name)) {
                return true;
            }
        }
        return false;
    }
}
