package outbox.transport.http;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.config.Endpoint;
import outbox.config.SecretSource;
import outbox.late.Age;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Options;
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
import outbox.util.Clock;

/** Puts an {@link Outgoing} together. Headers are added in their order of rank, and none replaces an earlier one. */
final class Assembly {
    private final Request request;
    private final Content content;
    private final Endpoint endpoint;
    private final Credentials.Reading reading;
    private final Target target;
    private final List<Header> own;
    private final List<Header> headers = new ArrayList<>();
    private final List<Authorizer> authorizers = new ArrayList<>();
    private boolean credentialed;
    private boolean withheld;

    private Assembly(Request request, Credentials.Reading reading, Target target) {
        this.request = request;
        this.reading = reading;
        this.target = target;
        content = request.content();
        endpoint = request.endpoint();
        own = content.headers().list();
    }

    /** It reads the secrets, and fetches any token. */
    static Outgoing of(Request request, Credentials.Reading reading, Caller caller, TransportContext context)
            throws NotSent {
        Assembly assembly = new Assembly(request, reading, Target.of(request, reading));
        assembly.addOwnHeaders();
        assembly.addConfiguredHeaders();
        assembly.addCredentials(caller, context.clock());
        assembly.addDefaults(context.userAgent());
        assembly.addKey();
        return assembly.finish();
    }

    private void addOwnHeaders() {
        for (Header header : own) {
            if (!header.implied() && !header.is(endpoint.keyHeader())) {
                headers.add(header);
            }
        }
    }

    private void addConfiguredHeaders() throws NotSent {
        for (Map.Entry<String, SecretSource> entry : endpoint.headers().entrySet()) {
            String name = entry.getKey();
            boolean secret = Endpoint.isSecretHeader(name, entry.getValue());
            if (secret && !target.isHome()) {
                withheld = true;
            } else if (!has(name) && !target.foreign()) {
                String value = secret
                        ? reading.secret(entry.getValue(), "headers." + name)
                        : reading.read(entry.getValue(), name);
                headers.add(reading.header(name, value));
                credentialed |= secret;
            }
        }
    }

    private void addCredentials(Caller caller, Clock clock) throws NotSent {
        withheld |= (endpoint.login() != null || endpoint.sign() != null) && !target.isHome();
        if (endpoint.sign() != null && target.isHome()) {
            authorizers.add(new WebhookSignature(request, reading.secret(endpoint.sign(), "sign")));
            credentialed = true;
        }
        if (has(Header.AUTHORIZATION)) {
            return;
        }
        String aws = content.options().get(Options.Name.AWS_SIGV4);
        if (aws != null) {
            authorizers.add(Logins.ofOption(aws));
        } else if (endpoint.login() != null && target.isHome()) {
            authorizers.add(Logins.of(endpoint.login(), request, target.url().origin(), reading, caller, clock));
            credentialed = true;
        }
        String userInfo = target.url().userInfo();
        if (userInfo != null && content.options().login() == null) {
            String pair = Url.decode(userInfo);
            headers.add(Header.basic(Header.AUTHORIZATION, pair.contains(":") ? pair : pair + ":"));
        }
    }

    private void addDefaults(String userAgent) {
        for (Header header : own) {
            if (header.implied()) {
                addIfAbsent(header);
            }
        }
        addIfAbsent(Header.implied("User-Agent", userAgent));
        addIfAbsent(Header.implied("Accept", "*/*"));
        Duration age = request.past().age();
        if (age != null) {
            // It differs between attempts, so no signature may cover it.
            addIfAbsent(Header.implied(Age.HEADER, String.valueOf(age.toSeconds())));
        }
        headers.removeIf(Assembly::isSwitchedOff);
        if (content.body() != null && content.method().equalsIgnoreCase("OPTIONS")) {
            // HTTP demands a type here, and the library enforces that.
            addIfAbsent(Header.implied(Header.CONTENT_TYPE, "application/octet-stream"));
        }
    }

    /** As in curl, an empty value removes these defaults. */
    private static boolean isSwitchedOff(Header header) {
        return header.value().isEmpty()
                && (header.is("User-Agent")
                        || header.is(Header.CONTENT_TYPE)
                        || header.is(Age.HEADER)
                        || (header.is("Accept") && header.implied()));
    }

    private void addKey() {
        String key = request.key();
        if (endpoint.keyQuoted()) {
            key = '"' + key.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
        }
        headers.add(Header.implied(endpoint.keyHeader(), key));
    }

    private Outgoing finish() throws NotSent {
        Body body = content.body();
        if (request.terms().gzip() && body != null && !has("Content-Encoding")) {
            body = Gzip.of(body);
            headers.add(Header.implied("Content-Encoding", "gzip"));
        }
        Options options = content.options();
        if (request.speaksAws() || Uploads.takes(request)) {
            // S3 takes no chunks, and a piece has a length.
            options = options.without(Options.Name.CHUNKED).without(Options.Name.NO_LENGTH);
        }
        boolean showsCertificate = !target.foreign() && !options.has(Options.Name.INSECURE);
        Endpoint.Tls tls = showsCertificate ? endpoint.tls() : endpoint.tls().withoutCertificate();
        Call.Terms terms = new Call.Terms(
                tls,
                request.timeout(),
                options,
                request.replySinks(),
                request.terms().replyBytes());
        Call call = new Call(content.method(), target.url(), headers, body, terms);
        return new Outgoing(
                S3Objects.describe(call, request), authorizers, credentialed || target.secretUrl(), withheld);
    }

    private void addIfAbsent(Header header) {
        if (!has(header.name())) {
            headers.add(header);
        }
    }

    private boolean has(String name) {
        for (Header header : headers) {
            if (header.is(name)) {
                return true;
            }
        }
        return false;
    }
}
