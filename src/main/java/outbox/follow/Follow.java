package outbox.follow;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import outbox.config.StoreConfig;
import outbox.source.Look;
import outbox.source.Source;
import outbox.source.SourceContext;

/** The source for all kinds that have {@code follow}. */
public final class Follow implements Source {
    private final SourceContext context;
    private final Map<String, Follower> followers = new HashMap<>();

    public Follow(SourceContext context) {
        this.context = context;
    }

    @Override
    public boolean isUsedBy(StoreConfig config) {
        return !context.kindsWith(FollowSetting.class, config).isEmpty();
    }

    @Override
    public Look look(StoreConfig config) {
        Map<String, FollowSetting> wanted = context.kindsWith(FollowSetting.class, config);
        for (String kind : List.copyOf(followers.keySet())) {
            if (!requireNonNull(followers.get(kind)).setting().equals(wanted.get(kind))) {
                requireNonNull(followers.remove(kind)).close();
            }
        }
        Look all = Look.NOTHING;
        for (Map.Entry<String, FollowSetting> entry : wanted.entrySet()) {
            Follower follower =
                    followers.computeIfAbsent(entry.getKey(), kind -> new Follower(context, kind, entry.getValue()));
            all = all.and(follower.look(config));
        }
        return all;
    }
}
