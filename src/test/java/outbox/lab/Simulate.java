package outbox.lab;

import java.io.IOException;
import outbox.simulation.Fleet;
import outbox.simulation.Outages;
import outbox.simulation.Simulation;

/** Runs both simulations over a range of seeds, and then the fleet: Simulate FIRST LAST. */
public final class Simulate {
    private Simulate() {}

    public static void main(String[] arguments) throws IOException {
        long first = Long.parseLong(arguments[0]);
        long last = Long.parseLong(arguments[1]);
        long failed = 0;
        for (long seed = first; seed <= last; seed++) {
            try {
                Simulation.run(seed);
                Outages.run(seed);
            } catch (AssertionError e) {
                System.out.println(e.getMessage());
                failed++;
            }
        }
        System.out.println((last - first + 1) + " seeds, " + failed + " failed");
        System.out.println("10,000 devices back online: at most " + Fleet.peakPerSecond(10_000, true)
                + " a second with jitter, " + Fleet.peakPerSecond(10_000, false) + " without");
        System.exit(failed == 0 ? 0 : 1);
    }
}
