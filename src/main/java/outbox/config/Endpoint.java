package outbox.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.request.Url;

/**
 * How a kind's requests are sent, and how its replies are read.
 *
 * @param host the name of a kind that has neither a url nor a command, in lower case; otherwise empty
 * @param exec the command that takes the place of HTTP; empty for none
 * @param upload the protocol for sending in pieces, if any
 * @param bytesPerSecond for all of the kind's lanes together; zero for no limit
 */
public record Endpoint(
        @Nullable SecretSource url,
        String host,
        Map<String, SecretSource> headers,
        @Nullable Login login,
        @Nullable SecretSource sign,
        Tls tls,
        String keyHeader,
        boolean keyQuoted,
        ReplyRules replies,
        List<String> exec,
        @Nullable Upload upload,
        long bytesPerSecond) {
    public static final Endpoint DEFAULT = new Endpoint(
            null, "", Map.of(), null, null, Tls.SYSTEM, Header.KEY, false, ReplyRules.DEFAULT, List.of(), null, 0);

    public sealed interface Login {}

    public record Bearer(SecretSource token) implements Login {}

    public record Basic(SecretSource user, SecretSource password) implements Login {}

    /**
     * The client credentials grant.
     *
     * @param inForm the client signs in with fields of the form, and not with Basic
     * @param params further fields of the form
     */
    public record OAuth2(
            SecretSource tokenUrl,
            SecretSource clientId,
            SecretSource clientSecret,
            boolean inForm,
            Map<String, String> params)
            implements Login {}

    public record Aws(
            String region,
            String service,
            SecretSource keyId,
            SecretSource secret,
            @Nullable SecretSource token) implements Login {}

    public record Tls(
            @Nullable Path ca,
            @Nullable Path cert,
            @Nullable Path key) {
        public static final Tls SYSTEM = new Tls(null, null, null);

        public Tls withoutCertificate() {
            return new Tls(ca, null, null);
        }
    }

    /** Whether an operation without an absolute URL has somewhere to go. */
    public boolean hasAddress() {
        return url != null || !exec.isEmpty();
    }

    public Endpoint withoutPortalCheck() {
        return new Endpoint(
                url,
                host,
                headers,
                login,
                sign,
                tls,
                keyHeader,
                keyQuoted,
                replies.withoutPortalCheck(),
                exec,
                upload,
                bytesPerSecond);
    }

    public boolean uploadsBy(Upload.Protocol protocol) {
        return upload != null && upload.protocol() == protocol;
    }

    public boolean isNamedFor(Url target) {
        return host.equals(target.authority()) || host.equals(target.host() + ":" + target.port());
    }

    public static boolean isSecretHeader(String name, SecretSource value) {
        return !(value instanceof SecretSource.Literal literal) || Secrets.isSecret(Header.of(name, literal.value()));
    }

    public boolean hasCredentials() {
        for (Map.Entry<String, SecretSource> header : headers.entrySet()) {
            if (isSecretHeader(header.getKey(), header.getValue())) {
                return true;
            }
        }
        return login != null || sign != null;
    }
}
