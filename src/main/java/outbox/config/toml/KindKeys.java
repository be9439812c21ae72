package outbox.config.toml;

import static outbox.config.toml.Key.offByDefault;
import static outbox.config.toml.Key.withDefault;
import static outbox.config.toml.Key.withDerivedDefault;
import static outbox.config.toml.Syntax.COMMAND;
import static outbox.config.toml.Syntax.COUNT;
import static outbox.config.toml.Syntax.DURATION;
import static outbox.config.toml.Syntax.FLAG;
import static outbox.config.toml.Syntax.POSITIVE_DURATION;
import static outbox.config.toml.Syntax.SIZE;
import static outbox.config.toml.Syntax.oneOf;
import static outbox.config.toml.Syntax.parsedBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import outbox.config.Endpoint;
import outbox.config.KindConfig.Batching;
import outbox.config.KindConfig.Bodies;
import outbox.config.KindConfig.Quota;
import outbox.config.KindConfig.Scheduling;
import outbox.config.KindConfig.Stamp;
import outbox.config.KindConfig.Storage;
import outbox.config.ReplyRules;
import outbox.config.RetryPolicy;
import outbox.config.SecretSource;
import outbox.model.Outcome;
import outbox.request.Secrets;
import outbox.util.Numbers;

/**
 * The table of a kind's keys, which are also those of {@code [defaults]}. Features add theirs as {@link FeatureKeys}.
 *
 * <p>A default is named here and held by the {@code DEFAULT} of its record, so that a command without a config file
 * never loads this table.
 */
final class KindKeys {
    enum Order {
        FIFO,
        STRICT
    }

    enum UploadStyle {
        TUS,
        S3,
        WEBDAV
    }

    static final KeyTable TABLE = new KeyTable();

    static final Key<List<SecretSource>> URL =
            TABLE.add(Key.offByDefault("url", SecretSyntax.URL.oneOrSeveral(), List.of()));
    static final Key<Map<String, SecretSource>> HEADERS = TABLE.add(Key.of("headers", HeaderSyntax.HEADERS));
    static final Key<Endpoint.Login> BEARER = TABLE.add(Key.of("bearer", LoginSyntax.BEARER));
    static final Key<Endpoint.Login> BASIC = TABLE.add(Key.of("basic", LoginSyntax.BASIC));
    static final Key<Endpoint.Login> OAUTH2 = TABLE.add(Key.of("oauth2", LoginSyntax.OAUTH2));
    static final Key<Endpoint.Login> AWS_SIGV4 = TABLE.add(Key.of("aws_sigv4", LoginSyntax.AWS));
    static final Key<SecretSource> SIGN = TABLE.add(Key.of("sign", SecretSyntax.checkedBy(Secrets::signingKey)));
    static final Key<Endpoint.Tls> TLS = TABLE.add(offByDefault("tls", TlsKeys.SYNTAX, Endpoint.Tls.SYSTEM));

    static final Key<Duration> TIMEOUT =
            TABLE.add(withDefault("timeout", POSITIVE_DURATION, RetryPolicy.DEFAULT.timeout()));
    static final Key<Duration> LEASE = TABLE.add(
            withDerivedDefault("lease", POSITIVE_DURATION, kind -> RetryPolicy.usualLease(TIMEOUT.get(kind))));
    static final Key<Duration> BACKOFF = TABLE.add(withDefault("backoff", DURATION, RetryPolicy.DEFAULT.backoff()));
    static final Key<Duration> MAX_BACKOFF =
            TABLE.add(withDefault("max_backoff", DURATION, RetryPolicy.DEFAULT.maxBackoff()));
    static final Key<Integer> MAX_ATTEMPTS = TABLE.add(Key.of("max_attempts", COUNT));
    static final Key<Boolean> COUNT_OFFLINE =
            TABLE.add(withDefault("count_offline", FLAG, RetryPolicy.DEFAULT.countOffline()));

    static final Key<Order> ORDER = TABLE.add(
            withDefault("order", oneOf(Order.values()), Scheduling.DEFAULT.strict() ? Order.STRICT : Order.FIFO));
    static final Key<Integer> PRIORITY = TABLE.add(withDefault(
            "priority", parsedBy(KindValues::priority).writtenBy(Syntax::bare), Scheduling.DEFAULT.priority()));
    static final Key<Duration> RATE =
            TABLE.add(offByDefault("rate", parsedBy(KindValues::gap), Scheduling.DEFAULT.gap()));
    static final Key<Boolean> GZIP = TABLE.add(withDefault("gzip", FLAG, Bodies.DEFAULT.gzip()));

    static final Key<String> KEY_HEADER =
            TABLE.add(withDefault("key_header", HeaderSyntax.NAME, Endpoint.KeyHeader.DEFAULT.name()));
    static final Key<Boolean> KEY_QUOTED =
            TABLE.add(withDefault("key_quoted", FLAG, Endpoint.KeyHeader.DEFAULT.quoted()));
    static final Key<Duration> KEY_LIFETIME = TABLE.add(Key.of("key_lifetime", DURATION));

    static final Key<Map<Integer, Outcome.Type>> STATUSES =
            TABLE.add(offByDefault("statuses", Syntax.of(KindKeys::statuses), ReplyRules.DEFAULT.statuses()));
    static final Key<List<ReplyRules.Field>> EXPECT = TABLE.add(Key.of("expect", ReplySyntax.FIELDS));
    static final Key<List<ReplyRules.Field>> RETRY_IF =
            TABLE.add(offByDefault("retry_if", ReplySyntax.FIELDS, ReplyRules.DEFAULT.retryIf()));
    static final Key<Boolean> PORTAL_CHECK =
            TABLE.add(withDefault("portal_check", FLAG, ReplyRules.DEFAULT.portalCheck()));
    static final Key<List<String>> EXEC = TABLE.add(offByDefault("exec", COMMAND, Endpoint.Address.NONE.exec()));

    static final Key<Duration> TTL = TABLE.add(Key.of("ttl", POSITIVE_DURATION));
    static final Key<Batching> BATCH = TABLE.add(Key.of("batch", BatchKeys.SYNTAX));
    static final Key<Map<String, Stamp>> STAMP =
            TABLE.add(offByDefault("stamp", Syntax.of(KindValues::stamp), Bodies.DEFAULT.stamp()));
    static final Key<Long> MAX_PENDING = TABLE.add(
            offByDefault("max_pending", parsedBy(text -> (long) Numbers.positive(text)), Quota.NONE.maxPending()));
    static final Key<Long> MAX_SIZE = TABLE.add(offByDefault("max_size", SIZE, Quota.NONE.maxBytes()));
    static final Key<Boolean> OVERFLOW =
            TABLE.add(offByDefault("overflow", parsedBy(KindValues::dropsOldest), Quota.NONE.dropOldest()));
    static final Key<Duration> KEEP_DELIVERED =
            TABLE.add(offByDefault("keep_delivered", DURATION, Storage.DEFAULT.keepDelivered()));

    static final Key<UploadStyle> UPLOAD = TABLE.add(Key.of("upload", Syntax.of(KindValues::uploadStyle)));
    static final Key<Long> PIECE = TABLE.add(Key.of("piece", SIZE));
    static final Key<Long> LIMIT_RATE = TABLE.add(offByDefault(
            "limit_rate", parsedBy(KindValues::bytesPerSecond), Endpoint.Transfer.DEFAULT.bytesPerSecond()));

    /** A kind has at most one of these. */
    static final List<Key<Endpoint.Login>> LOGINS = List.of(BEARER, BASIC, OAUTH2, AWS_SIGV4);

    private KindKeys() {}

    static boolean hasAddress(TomlTable kind) {
        return URL.isIn(kind) || EXEC.isIn(kind);
    }

    private static Map<Integer, Outcome.Type> statuses(TomlTable kind, String key) {
        return ReplySyntax.statuses(kind.table(key), EXEC.isIn(kind));
    }
}
