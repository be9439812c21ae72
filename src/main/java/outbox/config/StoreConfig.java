package outbox.config;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a whole store.
 *
 * @param outdated it stands in for one that is broken, which may have other kinds
 */
public record StoreConfig(
        long maxSize, FeatureSettings features, KindConfig defaults, Map<String, KindConfig> kinds, boolean outdated) {
    public static final StoreConfig DEFAULT = new StoreConfig(1L << 30, KindConfig.DEFAULT, Map.of());

    public StoreConfig(long maxSize, KindConfig defaults, Map<String, KindConfig> kinds) {
        this(maxSize, FeatureSettings.NONE, defaults, kinds, false);
    }

    public @Nullable Budget budget() {
        return features.get(Budget.class);
    }

    public StoreConfig asOutdated() {
        return new StoreConfig(maxSize, features, defaults, kinds, true);
    }

    public KindConfig of(String kind) {
        if (OnReply.isKindOfCalls(kind)) {
            return OnReply.configOfCalls(kinds.getOrDefault(OnReply.ownerOf(kind), defaults));
        }
        return kinds.getOrDefault(kind, defaults);
    }

    /**
     * Whether only the queue can send the kind's requests in the form, on the link, or within the budget that the
     * config asks for. Otherwise a request that cannot be stored is sent once without it.
     */
    public boolean needsTheQueue(String name) {
        KindConfig kind = of(name);
        boolean changesForm = kind.batching() != null || !kind.stamp().isEmpty();
        boolean hasOwnTransport =
                kind.endpoint().upload() != null || !kind.endpoint().exec().isEmpty();
        boolean sparesLink = When.of(kind) != null || kind.budget() != null || budget() != null;
        return changesForm || hasOwnTransport || sparesLink;
    }

    public boolean notifiesOf(KindConfig.Topic topic) {
        boolean any = defaults.recipients().containsKey(topic);
        for (KindConfig kind : kinds.values()) {
            any |= kind.recipients().containsKey(topic);
        }
        return any;
    }

    /** With every kind's retry policy changed, as the flags of {@code run} do. */
    public StoreConfig with(UnaryOperator<RetryPolicy> change) {
        Map<String, KindConfig> changed = new HashMap<>();
        kinds.forEach((kind, settings) -> changed.put(kind, settings.with(change.apply(settings.retryPolicy()))));
        return new StoreConfig(
                maxSize, features, defaults.with(change.apply(defaults.retryPolicy())), changed, outdated);
    }
}
