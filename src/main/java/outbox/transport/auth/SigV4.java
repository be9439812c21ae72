package outbox.transport.auth;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.model.Outcome;
import outbox.request.Header;
import outbox.request.Options;
import outbox.request.Presigned;
import outbox.request.Secrets;
import outbox.request.Url;
import outbox.transport.NotSent;
import outbox.transport.wire.Call;
import outbox.util.Failure;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.http.auth.spi.signer.HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

/** AWS Signature Version 4, by AWS's own signer. {@code token} is that of a session, if there is one. */
record SigV4(
        String region,
        String service,
        String keyId,
        String secret,
        @Nullable String token) implements Authorizer {
    private static final String PAYLOAD = "x-amz-content-sha256";
    private static final String UNSIGNED = "UNSIGNED-PAYLOAD";

    @Override
    public Call authorize(Call given, Instant now) throws NotSent {
        // AWS refuses a request that is signed twice.
        if (Presigned.isUrl(given.url().target())) {
            return given;
        }
        boolean s3 = service.equals("s3");
        String[] target = given.url().target().split("[?]", 2);
        String path = s3 ? asS3Encodes(target[0]) : target[0];
        Call call = given.to(
                given.method(),
                given.url().withTarget(path + (target.length > 1 ? "?" + target[1] : "")),
                given.headers(),
                given.body());
        String wish = call.header(PAYLOAD);
        boolean unsigned = wish.isEmpty() ? s3 && isBodyProtected(call) : wish.equals(UNSIGNED);

        Body body = requireNonNullElse(call.body(), Body.EMPTY);
        SdkHttpRequest signed;
        try {
            SdkHttpRequest request = request(call, path, target.length > 1 ? target[1] : "", unsigned);
            signed = AwsV4HttpSigner.create()
                    .sign(signing -> signing.request(request)
                            .payload(body::open)
                            .identity(identity())
                            .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                            .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                            .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, !s3)
                            .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, !s3)
                            .putProperty(AwsV4HttpSigner.PAYLOAD_SIGNING_ENABLED, !unsigned)
                            .putProperty(HttpSigner.SIGNING_CLOCK, java.time.Clock.fixed(now, ZoneOffset.UTC)))
                    .request();
        } catch (IllegalArgumentException e) {
            throw new NotSent(
                    Outcome.Type.REJECTED, "it cannot be signed for AWS: " + Secrets.maskUrlsIn(Failure.cause(e)));
        }
        List<Header> added = new ArrayList<>();
        for (String name : List.of("X-Amz-Date", PAYLOAD, "X-Amz-Security-Token", Header.AUTHORIZATION)) {
            signed.firstMatchingHeader(name).ifPresent(value -> added.add(Header.of(name, value)));
        }
        return call.with(added);
    }

    /**
     * S3 lets a small processor skip the body's SHA-256. That is safe under TLS. It is also safe with a Content-MD5,
     * since that header is signed, and S3 refuses a body that does not match it.
     */
    private static boolean isBodyProtected(Call call) {
        boolean verifiedTls = call.url().secure() && !call.options().has(Options.Name.INSECURE);
        return verifiedTls || !call.header("Content-MD5").isEmpty();
    }

    private AwsCredentialsIdentity identity() {
        if (token == null) {
            return AwsCredentialsIdentity.create(keyId, secret);
        }
        return AwsSessionCredentialsIdentity.create(keyId, secret, token);
    }

    /** S3 checks the signature against the object's name as it would itself encode that. */
    private static String asS3Encodes(String path) {
        return Stream.of(path.split("/", -1))
                .map(segment -> Url.encode(Url.decode(segment, ISO_8859_1).getBytes(ISO_8859_1)))
                .collect(Collectors.joining("/"));
    }

    /**
     * The signer hashes the body of any request over plain HTTP, so one that is to go unsigned is shown to it as HTTPS.
     */
    private static SdkHttpRequest request(Call call, String path, String query, boolean unsigned) {
        SdkHttpRequest.Builder request = SdkHttpRequest.builder()
                .protocol(unsigned ? "https" : call.url().scheme())
                .host(call.url().host())
                .method(SdkHttpMethod.fromValue(call.method()))
                .encodedPath(path)
                .putHeader("Host", call.header("Host").isEmpty() ? call.url().authority() : call.header("Host"));
        for (String parameter : query.isEmpty() ? new String[0] : query.split("&", -1)) {
            String[] parts = parameter.replace('+', ' ').split("=", 2);
            request.appendRawQueryParameter(Url.decode(parts[0]), parts.length > 1 ? Url.decode(parts[1]) : "");
        }
        // Only these headers are signed, since a proxy may change any other.
        for (Header header : call.headers()) {
            if (header.name().toLowerCase(Locale.ROOT).matches("x-amz-.*|content-(type|md5|encoding)")) {
                request.appendHeader(header.name(), header.value());
            }
        }
        return request.build();
    }
}
