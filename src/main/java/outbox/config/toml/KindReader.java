package outbox.config.toml;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import outbox.config.Budget;
import outbox.config.FeatureSettings;
import outbox.config.KindConfig;
import outbox.config.RetryPolicy;
import outbox.model.BatchFormat;
import outbox.request.Header;
import outbox.request.Secrets;
import outbox.util.Durations;
import outbox.util.Failure;
import outbox.util.Labels;
import outbox.util.Limits;
import outbox.util.Numbers;
import outbox.util.Sizes;

/** Reads one kind's table, or the defaults. */
final class KindReader {
    static final List<String> KEYS = List.of(
            "url",
            "headers",
            "bearer",
            "basic",
            "oauth2",
            "sign",
            "tls",
            "key_header",
            "key_quoted",
            "key_lifetime",
            "order",
            "priority",
            "rate",
            "gzip",
            "statuses",
            "expect",
            "retry_if",
            "portal_check",
            "exec",
            "timeout",
            "lease",
            "backoff",
            "max_backoff",
            "max_attempts",
            "count_offline",
            "ttl",
            "batch",
            "stamp",
            "max_pending",
            "max_size",
            "overflow",
            "keep_delivered",
            "notify",
            "aws_sigv4",
            "upload",
            "piece",
            "limit_rate",
            "budget");

    private static final int LARGEST_BATCH = 10_000;

    private enum Order {
        FIFO,
        STRICT
    }

    private final EndpointReader endpoints;

    KindReader(Path store) {
        endpoints = new EndpointReader(store);
    }

    /**
     * Headers add up. Any other key replaces its default whole, as it does a default that it excludes. A kind without
     * an address inherits no credentials, since its name alone must not earn a host those of every kind.
     */
    static TomlTable inherit(TomlTable kind, TomlTable defaults) {
        boolean addressless = !EndpointReader.hasAddress(kind) && !EndpointReader.hasAddress(defaults);
        List<String> excluded = new ArrayList<>();
        for (List<String> rivals : List.of(EndpointReader.LOGINS, List.of("url", "exec"))) {
            if (!Collections.disjoint(rivals, kind.keys())) {
                excluded.addAll(rivals);
            }
        }
        if (addressless) {
            excluded.addAll(EndpointReader.LOGINS);
            excluded.add("sign");
        }
        TomlTable headers = kind.table("headers");
        TomlTable usual = defaults.table("headers");
        List<String> left = new ArrayList<>();
        for (String name : usual.keys()) {
            boolean replaced = headers.keys().stream().anyMatch(name::equalsIgnoreCase);
            if (replaced
                    || (addressless
                            && (usual.isTable(name) || Secrets.isSecret(Header.implied(name, usual.text(name)))))) {
                left.add(name);
            }
        }
        return kind.over(defaults, excluded).with("headers", headers.over(usual, left));
    }

    boolean sawCommand() {
        return endpoints.sawCommand();
    }

    /** {@code name} is empty for the defaults. */
    KindConfig read(String name, TomlTable kind) {
        kind.allowOnly(KEYS, List.of());
        boolean gzip = kind.flag("gzip", false);
        return new KindConfig(
                endpoints.read(name, kind),
                policy(kind),
                new KindConfig.Scheduling(
                        kind.parse("order", text -> Labels.parse(Order.values(), text))
                                        .orElse(Order.FIFO)
                                == Order.STRICT,
                        kind.parse("priority", KindReader::priority).orElse(0),
                        kind.parse("rate", KindReader::gap).orElse(Duration.ZERO)),
                new KindConfig.Bodies(
                        gzip,
                        kind.has("batch") ? batching(kind.table("batch"), gzip) : null,
                        stamp(kind.table("stamp"))),
                new KindConfig.Storage(
                        new KindConfig.Quota(
                                kind.parse("max_pending", text -> (long) Numbers.positive(text))
                                        .orElse(Long.MAX_VALUE),
                                kind.parse("max_size", Sizes::parse).orElse(Long.MAX_VALUE),
                                kind.parse("overflow", KindReader::dropsOldest).orElse(false)),
                        kind.parse("keep_delivered", Durations::parse).orElse(Duration.ZERO)),
                features(kind));
    }

    private static FeatureSettings features(TomlTable kind) {
        FeatureSettings features = FeatureSettings.NONE.with(new KindConfig.Recipients(notices(kind.table("notify"))));
        return kind.parse("budget", Budget::parse).map(features::with).orElse(features);
    }

    private static Map<KindConfig.Topic, String> notices(TomlTable notify) {
        Map<KindConfig.Topic, String> kinds = new HashMap<>();
        for (String topic : notify.allowOnly("parked", "delivered", "stalled").keys()) {
            kinds.put(Labels.parse(KindConfig.Topic.values(), topic), notify.text(topic));
        }
        return kinds;
    }

    private static RetryPolicy policy(TomlTable kind) {
        RetryPolicy usual = RetryPolicy.DEFAULT;
        Duration timeout = kind.parse("timeout", Durations::parsePositive).orElse(usual.timeout());
        Duration lease = kind.parse("lease", Durations::parsePositive).orElse(null);
        if (lease != null && lease.compareTo(timeout) <= 0) {
            throw kind.wrong(
                    "lease",
                    "must be longer than timeout (" + Durations.format(timeout)
                            + "); raise it, or leave it out for twice that");
        }
        return new RetryPolicy(
                timeout,
                lease,
                kind.parse("backoff", Durations::parse).orElse(usual.backoff()),
                kind.parse("max_backoff", Durations::parse).orElse(usual.maxBackoff()),
                kind.parse("max_attempts", Numbers::positive).orElse(null),
                kind.flag("count_offline", false),
                kind.parse("ttl", Durations::parsePositive).orElse(null),
                kind.parse("key_lifetime", Durations::parse).orElse(null));
    }

    private static KindConfig.Batching batching(TomlTable batch, boolean gzip) {
        batch.allowOnly("size", "max_bytes", "format", "field", "threshold", "interval", "split");
        int size = batch.parse("size", Numbers::positive).orElse(100);
        if (size > LARGEST_BATCH) {
            throw batch.wrong("size", "must be 10000 or less");
        }
        long maxBytes = batch.parse("max_bytes", Sizes::parse).orElse(1L << 20);
        if (maxBytes > Limits.LINE_BYTES) {
            throw batch.wrong("max_bytes", "must be 64MiB or less");
        }
        BatchFormat.Shape format = batch.parse("format", text -> Labels.parse(BatchFormat.Shape.values(), text))
                .orElse(batch.has("field") ? BatchFormat.Shape.OBJECT : BatchFormat.Shape.ARRAY);
        if (format != BatchFormat.Shape.OBJECT && batch.has("field")) {
            throw batch.wrong("field", "goes only with format = \"object\"; remove it");
        }
        return new KindConfig.Batching(
                size,
                maxBytes,
                new BatchFormat(format, format == BatchFormat.Shape.OBJECT ? batch.text("field") : "", gzip),
                batch.parse("threshold", Numbers::positive).orElse(size),
                batch.parse("interval", Durations::parse).orElse(Duration.ofSeconds(10)),
                batch.flag("split", true));
    }

    private static Map<String, KindConfig.Stamp> stamp(TomlTable stamp) {
        Map<String, KindConfig.Stamp> fields = new LinkedHashMap<>();
        for (String field : stamp.keys()) {
            fields.put(
                    field,
                    stamp.checked(field, stamp.text(field), text -> Labels.parse(KindConfig.Stamp.values(), text)));
        }
        return fields;
    }

    private static boolean dropsOldest(String text) {
        if (!text.equals("refuse") && !text.equals("drop-oldest")) {
            throw Failure.data("must be \"refuse\" or \"drop-oldest\"");
        }
        return text.equals("drop-oldest");
    }

    private static int priority(String text) {
        try {
            return Integer.parseInt(text);
        } catch (NumberFormatException e) {
            throw Failure.data("must be a whole number, such as 10 or -1");
        }
    }

    private static Duration gap(String rate) {
        String[] parts = rate.replace(" ", "").split("/", -1);
        try {
            if (parts.length == 2 && !parts[1].isEmpty()) {
                Duration period =
                        Durations.parsePositive(Character.isDigit(parts[1].charAt(0)) ? parts[1] : "1" + parts[1]);
                double requests = Double.parseDouble(parts[0]);
                if (requests >= 0.001 && requests <= 1e9) {
                    return Duration.ofNanos((long) Math.ceil((double) period.toNanos() / requests));
                }
            }
        } catch (Failure | NumberFormatException e) {
            // Refused below, in terms of the whole rate.
        }
        throw Failure.data("\"" + rate + "\" is not a rate; write \"5/s\", \"100/m\" or \"1/10s\"");
    }
}
