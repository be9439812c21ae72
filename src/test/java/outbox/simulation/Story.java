package outbox.simulation;

import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import outbox.support.Disk;
import outbox.support.Scratch;

/** The simulations. Each runs the real runner, intake and SQLite against a model server, on a simulated clock. */
public enum Story {
    MIXED(Simulation::new),
    UPLOADS(world -> new Simulation(world, List.of(Simulation.FILES))),
    OUTAGE(Outages::new),
    QUOTA(Quota::new),
    BAD_STREAM(BadOperations::inAStream),
    BAD_BACKLOG(BadOperations::inABacklog),
    WRITES(Writes::new),
    COMMANDS(Commands::new),
    SOURCES(Simulation::ofSources),
    FULL_STORE(Room::underMaxSize),
    FULL_DISK(Room::onASmallDisk);

    /** One run of a story. Its {@code toString} says what the seed has chosen. */
    interface Run extends AutoCloseable {
        /** Throws an error for the first promise that is broken. */
        void play() throws IOException;

        @Override
        void close() throws IOException;
    }

    @SuppressWarnings("ImmutableEnumChecker")
    private final Function<World, Run> beginning;

    Story(Function<World, Run> beginning) {
        this.beginning = beginning;
    }

    /** A full disk is a real one, which not every user may mount. */
    public boolean isPossibleHere() throws IOException {
        if (this != FULL_DISK) {
            return true;
        }
        try (Scratch scratch = Scratch.create()) {
            return Disk.mayMount(scratch.path());
        }
    }

    /** Throws an error that names the seed and the promise that it broke. */
    public void run(long seed) throws IOException {
        run(seed, Fault.NONE);
    }

    void run(long seed, Fault fault) throws IOException {
        try (Scratch scratch = Scratch.inMemory();
                Run run = beginning.apply(World.of(seed, scratch.path(), fault))) {
            try {
                run.play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError(this + " seed " + seed + " (" + run + "): " + e.getMessage(), e);
            }
        }
    }
}
