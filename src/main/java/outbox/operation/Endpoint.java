package outbox.operation;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a kind's requests are sent, and how its replies are read.
 *
 * @param expect JSON Pointers, each with the value that a successful reply must have there
 * @param exec the command that takes the place of HTTP; empty for none
 */
public record Endpoint(
        @Nullable Source url,
        Map<String, Source> headers,
        @Nullable Login login,
        @Nullable Source sign,
        Tls tls,
        String keyHeader,
        boolean keyQuoted,
        Map<Integer, Outcome.Type> statuses,
        Map<String, Json.Scalar> expect,
        boolean portalCheck,
        List<String> exec) {
    public static final Endpoint DEFAULT = new Endpoint(
            null, Map.of(), null, null, Tls.SYSTEM, Header.KEY, false, Map.of(), Map.of(), true, List.of());

    public sealed interface Login {}

    public record Bearer(Source token) implements Login {}

    public record Basic(Source user, Source password) implements Login {}

    public record OAuth2(
            Source tokenUrl,
            Source clientId,
            Source clientSecret,
            @Nullable String scope) implements Login {}

    public record Tls(
            @Nullable Path ca,
            @Nullable Path cert,
            @Nullable Path key) {
        public static final Tls SYSTEM = new Tls(null, null, null);
    }

    /** Whether an operation without an absolute URL has somewhere to go. */
    public boolean hasAddress() {
        return url != null || !exec.isEmpty();
    }
}
