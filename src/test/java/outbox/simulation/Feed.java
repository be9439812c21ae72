package outbox.simulation;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import outbox.config.StoreConfig;
import outbox.model.Event;
import outbox.runner.Plan;
import outbox.store.Store;

/** Input that the runs of a {@link Simulation} fetch for themselves. By default there is none. */
interface Feed extends AutoCloseable {
    Feed NONE = new Feed() {};

    /** Adds its own keys. */
    default String config(String toml) {
        return toml;
    }

    /** One thing happens where the input comes from. */
    default void produce() {}

    default void noteClockJump() {}

    default void beginRun(Store store, Supplier<StoreConfig> config, Plan plan) {}

    /** Comes before each step of the runner. False if the run was killed meanwhile. */
    default boolean collectIfDue() {
        return true;
    }

    /** The uptime at which the run next collects, if it stays for that. */
    default Optional<Duration> nextLook() {
        return Optional.empty();
    }

    default void hear(Event event) {}

    /** For a runner that is done: whether its run collects and sends once more. */
    default boolean needsAnotherRound() {
        return false;
    }

    default void endRun() {}

    /** From now on no input comes and no run is killed, and all input that is there is ready. */
    default void finish() {}

    /** Whether any input is still where it came from. */
    default boolean hasInput() {
        return false;
    }

    /** After a run that has sent all it could. */
    default void checkLog(Store store) {}

    @Override
    default void close() {}
}
