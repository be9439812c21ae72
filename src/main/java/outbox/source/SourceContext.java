package outbox.source;

import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import outbox.config.StoreConfig;
import outbox.intake.Intake;
import outbox.runner.Plan;
import outbox.store.Store;
import outbox.transport.Transport;
import outbox.util.Clock;

/**
 * What a run gives its sources.
 *
 * @param wakeRunner has the runner look at the store now, and not at its next poll
 * @param transports each new transport must be aborted once it is no longer needed
 */
public record SourceContext(
        Store store,
        Intake intake,
        Plan plan,
        Clock clock,
        RandomGenerator random,
        Supplier<Transport> transports,
        Runnable wakeRunner) {
    /** The kinds of this run that have a feature's key, by name, each with its setting. */
    public <T extends Record> SortedMap<String, T> kindsWith(Class<T> setting, StoreConfig config) {
        SortedMap<String, T> found = new TreeMap<>();
        config.kinds().forEach((name, kind) -> {
            T value = kind.features().get(setting);
            if (value != null && plan.covers(name)) {
                found.put(name, value);
            }
        });
        return found;
    }
}
