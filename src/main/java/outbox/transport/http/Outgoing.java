package outbox.transport.http;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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
import outbox.transport.auth.Authorizer;
import outbox.transport.auth.Logins;
import outbox.transport.auth.WebhookSignature;
import outbox.transport.upload.S3Objects;
import outbox.transport.upload.Uploads;
import outbox.transport.wire.Call;
import outbox.transport.wire.Caller;

/**
 * A request, joined with its kind's config.
 *
 * @param call without its credentials, which {@code authorizers} add
 * @param credentialed whether credentials from the config go with it
 * @param withheld the kind has credentials, and they are not for this origin
 */
record Outgoing(Call call, List<Authorizer> authorizers, boolean credentialed, boolean withheld) {

    static Outgoing of(Request request, Credentials.Reading reading, Caller caller, TransportContext context)
            throws NotSent {
        Content content = request.content();
        Endpoint endpoint = request.endpoint();
        Url base = endpoint.url() == null ? null : reading.url(endpoint.url(), "url");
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
                headers.add(reading.header(
                        name,
                        secret
                                ? reading.secret(entry.getValue(), "headers." + name)
                                : reading.read(entry.getValue(), name)));
                credentialed |= secret;
            }
        }
        List<Authorizer> authorizers = new ArrayList<>();
        if (home && endpoint.sign() != null) {
            authorizers.add(new WebhookSignature(request, reading.secret(endpoint.sign(), "sign")));
            credentialed = true;
        }
        String aws = content.options().get(Options.Name.AWS_SIGV4);
        if (aws != null && !has(headers, Header.AUTHORIZATION)) {
            authorizers.add(Logins.ofOption(aws));
        } else if (home && endpoint.login() != null && !has(headers, Header.AUTHORIZATION)) {
            authorizers.add(Logins.of(endpoint.login(), request, url.origin(), reading, caller, context.clock()));
            credentialed = true;
        }
        if (url.userInfo() != null && content.options().login() == null) {
            String pair = Url.decode(url.userInfo());
            addIfAbsent(headers, Header.basic(Header.AUTHORIZATION, pair.contains(":") ? pair : pair + ":"));
        }
        for (Header header : stored) {
            if (header.implied()) {
                addIfAbsent(headers, header);
            }
        }
        addIfAbsent(headers, Header.implied("User-Agent", context.userAgent()));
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
                S3Objects.describe(
                        new Call(
                                content.method(),
                                url,
                                headers,
                                body,
                                tls,
                                request.timeout(),
                                // S3 takes no chunks, and a piece has a length.
                                request.speaksAws() || Uploads.takes(request)
                                        ? content.options()
                                                .without(Options.Name.CHUNKED)
                                                .without(Options.Name.NO_LENGTH)
                                        : content.options(),
                                request.replyFiles()),
                        request),
                authorizers,
                credentialed,
                withheld);
    }

    /** Any call of the attempt, as it may leave: with the credentials only for their own origin. */
    Call authorized(Call next, Endpoint endpoint, Instant now) throws NotSent {
        if (!next.url().origin().equals(call.url().origin())) {
            return next.abroad(endpoint);
        }
        for (Authorizer authorizer : authorizers) {
            next = authorizer.authorize(next, now);
        }
        return next;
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
