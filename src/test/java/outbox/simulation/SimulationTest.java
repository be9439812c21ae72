package outbox.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SimulationTest {
    @Test
    void thePromisesHoldUnderEverySeed() {
        for (long seed = 1; seed <= 120; seed++) {
            long current = seed;
            assertDoesNotThrow(() -> Simulation.run(current));
        }
    }

    @Test
    void jitterSpreadsAFleetThatRegainsTheNetworkTogether() {
        // Without it they stay as bunched as they began. An even spread over the longest backoff would be 33 a second.
        assertThat(Fleet.peakPerSecond(10_000, false)).isBetween(900, 1200);
        assertThat(Fleet.peakPerSecond(10_000, true)).isBetween(33, 99);
    }

    @Test
    void afterAnyOutageTheBacklogArrivesInOrderAndUnaided() {
        for (long seed = 1; seed <= 80; seed++) {
            long current = seed;
            assertDoesNotThrow(() -> Outages.run(current));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
Simulation; took effect twice; runner/Claims.java; claimed.sentKey(); claimed.sentKey() + step.now()
Simulation; still working on its lane; policy/Transition.java; Deadline.after(now, rest); Deadline.NONE
Simulation; old data over new; store/tables/Writer.java; parkOverwritten(claimed, outcome); outcome.type()
Simulation; before its parent; store/tables/Chains.java; if (!state(link.parent()).equals("delivered")); if (isLost(link.parent()))
            Simulation; no notice; intake/Notices.java; ofMembers.isEmpty() ?; true ?
            Outages; held against; policy/Verdict.java; case RETRY -> own; case RETRY -> true
Outages; held against; policy/Verdict.java; waiting() < REFUSALS; waiting() >= 0
Outages; was overtaken; policy/Verdict.java; ofMinutes(30); ofMinutes(3)
Outages; was overtaken; policy/Route.java; new Detour(cleared, frontier; new Detour(frontier, frontier
Outages; never arrived; policy/Verdict.java; ofMinutes(30); ofDays(30)
Outages; requests; policy/Route.java; 14) : 1); 14) + 99 : 1)
""")
    void aBugPlantedInTheSourceIsCaughtAndItsSeedNamed(
            String simulation, String complaint, String file, String right, String wrong, @TempDir Path directory)
            throws Exception {
        String caught = "";
        try (Mutant mutant = Mutant.of(directory, file, right, wrong)) {
            for (long seed = 1; seed <= 300 && !caught.contains(complaint); seed++) {
                caught = mutant.complaint(simulation, seed);
            }
        }

        assertThat(caught).startsWith("seed ").contains(complaint);
    }
}
