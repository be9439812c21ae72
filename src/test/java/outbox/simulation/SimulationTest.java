package outbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    @Test
    void thePromisesHoldUnderEverySeed() {
        for (long seed = 1; seed <= 300; seed++) {
            long current = seed;
            assertDoesNotThrow(() -> Simulation.run(current));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "NEW_KEY_PER_ATTEMPT, took effect twice",
        "NO_LEASE_WAIT, still working on its lane",
        "LANE_OVERTAKEN, was overtaken"
    })
    void aPlantedBugIsCaughtAndItsSeedNamed(Sabotage sabotage, String complaint) throws IOException {
        String caught = "";
        for (long seed = 1; seed <= 50 && !caught.contains(complaint); seed++) {
            try {
                Simulation.run(seed, sabotage);
            } catch (AssertionError e) {
                caught = e.getMessage();
            }
        }
        assertThat(caught).startsWith("seed ").contains(complaint);
    }

    @Test
    void jitterSpreadsAFleetThatRegainsTheNetworkTogether() {
        // Without it they stay as bunched as they began. An even spread over the longest backoff would be 33 a second.
        assertThat(Fleet.peakPerSecond(10_000, false)).isBetween(900, 1200);
        assertThat(Fleet.peakPerSecond(10_000, true)).isBetween(33, 99);
    }
}
