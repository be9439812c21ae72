package outbox.follow;

import java.util.List;
import outbox.config.toml.FeatureKeys;

/** The key {@code follow}. */
public final class FollowKeys {
    public static final FeatureKeys KEYS = new FeatureKeys(List.of(), List.of());

    private FollowKeys() {}
}
