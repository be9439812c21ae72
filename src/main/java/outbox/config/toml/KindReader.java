package outbox.config.toml;

import java.time.Duration;
import outbox.config.KindConfig;
import outbox.config.KindConfig.Batching;
import outbox.config.KindConfig.Bodies;
import outbox.config.KindConfig.Quota;
import outbox.config.KindConfig.Scheduling;
import outbox.config.KindConfig.Storage;
import outbox.config.RetryPolicy;
import outbox.util.Durations;

/** Puts the values of a kind's keys into their records, and refuses values that do not go together. */
final class KindReader {
    private KindReader() {}

    /** {@code name} is empty for the defaults. */
    static KindConfig read(String name, TomlTable kind, FeatureKeys features) {
        return new KindConfig(
                EndpointReader.read(name, kind),
                policy(kind),
                scheduling(kind),
                bodies(kind),
                storage(kind),
                FeatureKeys.read(features.ofKinds(), kind));
    }

    private static RetryPolicy policy(TomlTable kind) {
        Duration timeout = KindKeys.TIMEOUT.get(kind);
        Duration lease = KindKeys.LEASE.orNull(kind);
        if (lease != null && lease.compareTo(timeout) <= 0) {
            throw kind.wrong(
                    KindKeys.LEASE.name(),
                    "must be longer than timeout (" + Durations.format(timeout)
                            + "); raise it, or leave it out for twice that");
        }
        return new RetryPolicy(
                timeout,
                lease,
                KindKeys.BACKOFF.get(kind),
                KindKeys.MAX_BACKOFF.get(kind),
                KindKeys.MAX_ATTEMPTS.orNull(kind),
                KindKeys.COUNT_OFFLINE.get(kind),
                KindKeys.TTL.orNull(kind),
                KindKeys.KEY_LIFETIME.orNull(kind));
    }

    private static Scheduling scheduling(TomlTable kind) {
        boolean strict = KindKeys.ORDER.get(kind) == KindKeys.Order.STRICT;
        return new Scheduling(strict, KindKeys.PRIORITY.get(kind), KindKeys.RATE.get(kind));
    }

    private static Bodies bodies(TomlTable kind) {
        boolean gzip = KindKeys.GZIP.get(kind);
        Batching batching = KindKeys.BATCH.orNull(kind);
        if (batching != null && gzip) {
            batching = batching.compressed();
        }
        return new Bodies(gzip, batching, KindKeys.STAMP.get(kind));
    }

    private static Storage storage(TomlTable kind) {
        Quota quota =
                new Quota(KindKeys.MAX_PENDING.get(kind), KindKeys.MAX_SIZE.get(kind), KindKeys.OVERFLOW.get(kind));
        return new Storage(quota, KindKeys.KEEP_DELIVERED.get(kind));
    }
}
