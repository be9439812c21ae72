package outbox.simulation;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import outbox.config.StoreConfig;
import outbox.follow.Follow;
import outbox.intake.Intake;
import outbox.model.Event;
import outbox.runner.Plan;
import outbox.source.Collector;
import outbox.source.SourceContext;
import outbox.spool.Spools;
import outbox.store.Store;
import outbox.transport.Transport;
import outbox.util.Clock;

/** One run's real collector, called at the moments at which the command {@code run} calls it, but without a thread. */
final class Collecting implements AutoCloseable {
    /** What may come between the steps of a look. Either method may throw {@link Killed}. */
    interface Interruptions {
        /** The sources read the clock: after a survey of the files, and in each commit before it ends. */
        void midway();

        /** Lines or files are stored, and the files are still in their folder. */
        void afterCommit();
    }

    /** An error, so that the product does not take it for a failure that it can handle. */
    static final class Killed extends Error {
        private static final long serialVersionUID = 1L;
    }

    private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

    final Store store;
    final Duration began;

    private final SimulatedClock clock;
    private final Supplier<StoreConfig> config;
    private final Plan plan;
    private final Collector collector;

    /** An uptime; null while a run that ends is sending. */
    private @Nullable Duration nextLook;

    Collecting(World world, Store store, Supplier<StoreConfig> config, Plan plan, Interruptions interruptions) {
        this.store = store;
        this.config = config;
        this.plan = plan;
        clock = world.clock();
        began = clock.uptime();
        nextLook = began;
        Clock interrupting = clockThatRuns(interruptions::midway);
        SourceContext ofFollow = context(interrupting, interrupting, world.random(), interruptions);
        // At max_size, a spool offers a file again whenever the real disk has gained space. So that a seed replays,
        // such
        // an offer must use none of the world's chance.
        Clock ofOffers = clockThatRuns(() -> {
            if (config.get().maxSize() == StoreConfig.DEFAULT.maxSize()) {
                interruptions.midway();
            }
        });
        SourceContext ofSpools =
                context(interrupting, ofOffers, new Random(world.random().nextLong()), interruptions);
        collector = new Collector(
                List.of(new Follow(ofFollow), new Spools(ofSpools, clock::advance)), ofFollow, Collecting::observe);
    }

    boolean isResident() {
        return plan.isResident();
    }

    Optional<Duration> nextLook() {
        return Optional.ofNullable(nextLook);
    }

    /** Says whether it has left input for lack of room. */
    boolean collect() {
        boolean lacksRoom = collector.collect(config, () -> false);
        nextLook = isResident() ? clock.uptime().plus(LOOK_EVERY) : null;
        return lacksRoom;
    }

    void hear(Event event) {
        collector.hear(event);
    }

    /** A run that ends goes round again if its deliveries have made room. Otherwise it tells what is held up. */
    boolean needsAnotherRound() {
        if (isResident() || !collector.hasLeftInput()) {
            return false;
        }
        if (collector.mayFindRoom() && plan.maxTime() == null) {
            nextLook = clock.uptime();
            return true;
        }
        collector.reviewHolds();
        return false;
    }

    @Override
    public void close() {
        collector.close();
    }

    private SourceContext context(Clock ofSource, Clock ofIntake, Random keys, Interruptions interruptions) {
        Supplier<Transport> noTransports = () -> {
            throw new AssertionError("these sources send nothing");
        };
        return new SourceContext(
                store,
                new Intake(store, ofIntake, keys),
                plan,
                ofSource,
                keys,
                noTransports,
                interruptions::afterCommit);
    }

    /** The world's clock, which runs {@code action} each time it is asked for the date. */
    private Clock clockThatRuns(Runnable action) {
        return new Clock() {
            @Override
            public Instant now() {
                action.run();
                return clock.now();
            }

            @Override
            public Duration uptime() {
                return clock.uptime();
            }
        };
    }

    private static void observe(Event event) {
        if (event instanceof Event.Hindered hindered) {
            throw new AssertionError("collecting failed: " + hindered.failure().sentence(), hindered.failure());
        }
    }
}
