package outbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A few seeds of each story. The lab's Simulate runs many. */
class SimulationTest {
    private static final int MOST_SEEDS_TO_CATCH_A_BUG = 100;

    @ParameterizedTest
    @CsvSource({
        "MIXED, 12",
        "UPLOADS, 3",
        "OUTAGE, 25",
        "QUOTA, 6",
        "BAD_STREAM, 6",
        "BAD_BACKLOG, 8",
        "WRITES, 15",
        "COMMANDS, 10",
        "SOURCES, 1",
        "FULL_STORE, 3",
        "FULL_DISK, 1"
    })
    void thePromisesHold(Story story, int seeds) throws IOException {
        assumeTrue(story.isPossibleHere(), "needs the right to mount");
        for (long seed = 1; seed <= seeds; seed++) {
            long current = seed;
            assertDoesNotThrow(() -> story.run(current));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aPlantedBugIsCaughtAndItsSeedNamed(PlantedBug bug) throws IOException {
        assumeTrue(bug.story.isPossibleHere(), "needs the right to mount");
        String caught = "";
        long seed = 0;
        while (seed < MOST_SEEDS_TO_CATCH_A_BUG && !caught.contains(bug.complaint)) {
            caught = complaint(bug, ++seed);
        }

        assertThat(caught).startsWith(bug.story + " seed " + seed + " ").contains(bug.complaint);
    }

    @Test
    void jitterSpreadsAFleetThatRegainsTheNetworkTogether() {
        // Without it they stay as bunched as they began. An even spread over the longest backoff would be 33 a second.
        assertThat(Fleet.peakPerSecond(10_000, false)).isBetween(900, 1200);
        assertThat(Fleet.peakPerSecond(10_000, true)).isBetween(33, 99);
    }

    /** Empty if the seed passes. */
    private static String complaint(PlantedBug bug, long seed) {
        Throwable thrown = catchThrowable(() -> bug.story.run(seed, bug.fault));
        return thrown == null ? "" : String.valueOf(thrown.getMessage());
    }
}
