package outbox.features;

import outbox.config.toml.BudgetKeys;
import outbox.config.toml.FeatureKeys;
import outbox.config.toml.NotifyKeys;
import outbox.config.toml.QueuedKeys;
import outbox.follow.FollowKeys;
import outbox.gateway.GatewayKeys;
import outbox.onreply.OnReplyKeys;
import outbox.report.ReportKeys;
import outbox.spool.SpoolKeys;
import outbox.when.WhenKeys;

/** The config keys of every feature. They are apart from {@link AllFeatures}, so that only a config file loads them. */
public final class AllKeys {
    public static final FeatureKeys OF_FEATURES = NotifyKeys.KEYS
            .plus(BudgetKeys.KEYS)
            .plus(QueuedKeys.KEYS)
            .plus(FollowKeys.KEYS)
            .plus(SpoolKeys.KEYS)
            .plus(GatewayKeys.KEYS)
            .plus(OnReplyKeys.KEYS)
            .plus(WhenKeys.KEYS)
            .plus(ReportKeys.KEYS);

    private AllKeys() {}
}
