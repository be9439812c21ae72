package outbox.features;

import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import outbox.abort.Aborts;
import outbox.budget.Budgets;
import outbox.chain.Chains;
import outbox.config.StoreConfig;
import outbox.log.Caller;
import outbox.log.Recorder;
import outbox.notice.Notices;
import outbox.onreply.Replies;
import outbox.room.SizeLimit;
import outbox.store.tables.Feature;
import outbox.store.tables.Transaction;
import outbox.util.Clock;
import outbox.when.Refusals;

/** The one place that names every feature. They react to events, and are asked about lanes, in this order. */
public record AllFeatures(Supplier<StoreConfig> config, Clock clock, RandomGenerator random, Caller caller)
        implements Feature.Factory {
    /** For a caller that shows nothing to anyone. */
    public AllFeatures(Supplier<StoreConfig> config, Clock clock, RandomGenerator random) {
        this(config, clock, random, Caller.unknown());
    }

    @Override
    public List<Feature> in(Transaction transaction) {
        return List.of(
                new Chains(transaction),
                new Budgets(transaction, config, clock),
                new Refusals(transaction, config),
                new Aborts(transaction),
                new Notices(transaction, config, clock, random),
                new Replies(transaction, config, clock, random),
                new Recorder(transaction, clock, caller),
                new SizeLimit(transaction, config));
    }
}
