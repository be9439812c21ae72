package outbox.late;

import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import outbox.config.Endpoint;
import outbox.config.SecretSource;
import outbox.request.Content;
import outbox.request.Header;
import outbox.request.Presigned;
import outbox.request.Url;

/** InfluxDB's addresses for line protocol. Each may be under a prefix, as behind a proxy. */
public enum WriteEndpoint {
    V3("/api/v3/write_lp", "db"),
    V2("/api/v2/write", "bucket"),
    V1("/write", "db");

    private final String path;

    /** The parameter that InfluxDB demands. It tells InfluxDB from another server with such a path. */
    private final String database;

    WriteEndpoint(String path, String database) {
        this.path = path;
        this.database = database;
    }

    /** Null unless the request writes to InfluxDB in a known precision, and its body is free to change. */
    public static @Nullable Precision precisionOf(Content content, Endpoint kind) {
        if (!content.method().equals("POST") || !kind.exec().isEmpty()) {
            return null;
        }
        Precision found = precisionAt(targetOf(content.url(), kind.url()));
        for (int i = 1; i < kind.urls().size(); i++) {
            Precision other = precisionAt(targetOf(content.url(), kind.urls().get(i)));
            if (found == null) {
                found = other;
            } else if (other != null && other != found) {
                // No timestamp would be right at both addresses.
                return null;
            }
        }
        return found == null || isSealed(content) ? null : found;
    }

    private static @Nullable Precision precisionAt(@Nullable String target) {
        if (target == null) {
            return null;
        }
        String[] pathAndQuery = target.split("[?#]", 3);
        String query = pathAndQuery.length > 1 ? pathAndQuery[1] : "";
        for (WriteEndpoint endpoint : values()) {
            if (pathAndQuery[0].endsWith(endpoint.path)) {
                return endpoint.precisionIn(query);
            }
        }
        return null;
    }

    /**
     * The path and query; null if they plainly are not InfluxDB's. A kind's url that is a secret is read only when
     * sending, so then the operation's own path has to show it.
     */
    private static @Nullable String targetOf(String url, @Nullable SecretSource kindsUrl) {
        String base = Url.isRelative(url) && kindsUrl instanceof SecretSource.Literal literal ? literal.value() : "";
        if (!url.contains("/write") && !base.contains("/write")) {
            return null;
        }
        if (!Url.isRelative(url)) {
            return Url.parse(url).target();
        }
        return base.isEmpty() ? url : Url.parse(base).under(url).target();
    }

    /** Whether the caller has compressed the body, or vouches for its bytes by a checksum or a signature. */
    private static boolean isSealed(Content content) {
        for (Header header : content.headers().list()) {
            boolean compressed =
                    header.is("Content-Encoding") && !header.value().equalsIgnoreCase("identity");
            if (compressed || header.name().matches("(?i).*(md5|digest|checksum|sha256|signature|hmac).*")) {
                return true;
            }
        }
        return Presigned.isSigned(content);
    }

    private @Nullable Precision precisionIn(String query) {
        Set<String> given = valuesOf("precision", query);
        if (valuesOf(database, query).isEmpty() || given.size() > 1) {
            return null;
        }
        return given.isEmpty() ? Precision.NANOSECONDS : named(given.iterator().next());
    }

    /**
     * Only the names that every release reads alike. At /write, "us" is microseconds to 2.x, and nanoseconds to 1.6.
     */
    private @Nullable Precision named(String name) {
        return switch (name) {
            case "", "ns" -> Precision.NANOSECONDS;
            case "ms" -> Precision.MILLISECONDS;
            case "s" -> Precision.SECONDS;
            case "us" -> this == V1 ? null : Precision.MICROSECONDS;
            case "n" -> onlyAt(V1, Precision.NANOSECONDS);
            case "u" -> onlyAt(V1, Precision.MICROSECONDS);
            case "m" -> onlyAt(V1, Precision.MINUTES);
            case "h" -> onlyAt(V1, Precision.HOURS);
            // With auto, InfluxDB tells the unit of each timestamp from its size.
            case "auto", "nanosecond" -> onlyAt(V3, Precision.NANOSECONDS);
            case "microsecond" -> onlyAt(V3, Precision.MICROSECONDS);
            case "millisecond" -> onlyAt(V3, Precision.MILLISECONDS);
            case "second" -> onlyAt(V3, Precision.SECONDS);
            default -> null;
        };
    }

    private @Nullable Precision onlyAt(WriteEndpoint endpoint, Precision precision) {
        return this == endpoint ? precision : null;
    }

    private static Set<String> valuesOf(String name, String query) {
        Set<String> values = new HashSet<>();
        for (String parameter : query.split("&", -1)) {
            String[] parts = parameter.split("=", 2);
            if (parts.length == 2 && Url.decode(parts[0]).equals(name)) {
                values.add(Url.decode(parts[1]));
            }
        }
        return values;
    }
}
