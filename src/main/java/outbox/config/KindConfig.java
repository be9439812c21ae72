package outbox.config;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import outbox.model.BatchFormat;
import outbox.request.Content;

/** All that a kind's config says. */
public record KindConfig(
        Endpoint endpoint,
        RetryPolicy retryPolicy,
        Scheduling scheduling,
        Bodies bodies,
        Storage storage,
        FeatureSettings features) {
    public static final KindConfig DEFAULT = new KindConfig(
            Endpoint.DEFAULT,
            RetryPolicy.DEFAULT,
            Scheduling.DEFAULT,
            Bodies.DEFAULT,
            Storage.DEFAULT,
            FeatureSettings.NONE);

    /**
     * When an operation may start.
     *
     * @param strict nothing passes an operation that fails or is parked
     * @param gap the least time between the starts of two requests; zero for no rate
     */
    public record Scheduling(boolean strict, int priority, Duration gap) {
        public static final Scheduling DEFAULT = new Scheduling(false, 0, Duration.ZERO);
    }

    /**
     * What is done to bodies on their way.
     *
     * @param stamp the fields to add at enqueue, by name
     */
    public record Bodies(boolean gzip, @Nullable Batching batching, Map<String, Stamp> stamp) {
        public static final Bodies DEFAULT = new Bodies(false, null, Map.of());
    }

    /**
     * What the kind may keep in the store.
     *
     * @param keepDelivered for how long a delivered operation stays whole
     */
    public record Storage(Quota quota, Duration keepDelivered) {
        public static final Storage DEFAULT = new Storage(Quota.NONE, Duration.ZERO);
    }

    /** The kind that gets the notices of each topic. */
    public record Recipients(Map<Topic, String> kinds) {}

    /** Eases a strict order: an operation that is parked holds up no other. */
    record PassesParked() {}

    public enum Stamp {
        KEY,
        TIME,
        DEVICE,
        SESSION
    }

    public enum Topic {
        PARKED,
        DELIVERED,
        STALLED
    }

    public record Batching(
            int size, long maxBytes, BatchFormat format, int threshold, Duration interval, boolean split) {
        public Batching compressed() {
            return new Batching(
                    size, maxBytes, new BatchFormat(format.shape(), format.field(), true), threshold, interval, split);
        }
    }

    public record Quota(long maxPending, long maxBytes, boolean dropOldest) {
        public static final Quota NONE = new Quota(Long.MAX_VALUE, Long.MAX_VALUE, false);

        /** The same caps, but what does not fit is refused, and nothing is dropped for it. */
        public Quota refusing() {
            return new Quota(maxPending, maxBytes, false);
        }
    }

    /** In words, for a kind whose operations have nowhere to go. */
    public static String lackOfAddress(String kind, String configFile) {
        if (OnReply.isKindOfCalls(kind)) {
            return OnReply.ownerOf(kind) + " has no on_reply in " + configFile + "; the calls in " + kind
                    + " wait until it has one";
        }
        return kind + " has no url in " + configFile + "; its operations wait until it has one";
    }

    public boolean strict() {
        return scheduling.strict();
    }

    public boolean waitsBehindParked() {
        return strict() && features.get(PassesParked.class) == null;
    }

    public int priority() {
        return scheduling.priority();
    }

    public Duration gap() {
        return scheduling.gap();
    }

    public boolean gzip() {
        return bodies.gzip();
    }

    public @Nullable Batching batching() {
        return bodies.batching();
    }

    public Map<String, Stamp> stamp() {
        return bodies.stamp();
    }

    public Quota quota() {
        return storage.quota();
    }

    public Duration keepDelivered() {
        return storage.keepDelivered();
    }

    public @Nullable Budget budget() {
        return features.get(Budget.class);
    }

    public Map<Topic, String> recipients() {
        Recipients recipients = features.get(Recipients.class);
        return recipients == null ? Map.of() : recipients.kinds();
    }

    public KindConfig with(Endpoint other) {
        return new KindConfig(other, retryPolicy, scheduling, bodies, storage, features);
    }

    public KindConfig with(RetryPolicy other) {
        return new KindConfig(endpoint, other, scheduling, bodies, storage, features);
    }

    public KindConfig with(Scheduling other) {
        return new KindConfig(endpoint, retryPolicy, other, bodies, storage, features);
    }

    public KindConfig with(Bodies other) {
        return new KindConfig(endpoint, retryPolicy, scheduling, other, storage, features);
    }

    public KindConfig with(Storage other) {
        return new KindConfig(endpoint, retryPolicy, scheduling, bodies, other, features);
    }

    public KindConfig with(Quota other) {
        return with(new Storage(other, keepDelivered()));
    }

    public KindConfig with(FeatureSettings other) {
        return new KindConfig(endpoint, retryPolicy, scheduling, bodies, storage, other);
    }

    /** Whether it replaces what is at a URL. What goes to a command without one, or by tus, has no such place. */
    public boolean overwrites(Content content) {
        return content.overwrites()
                && !(endpoint.uploadsBy(Upload.Protocol.TUS) && content.body() != null)
                && (endpoint.exec().isEmpty() || !content.url().isEmpty());
    }
}
