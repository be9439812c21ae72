package outbox.lab;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import outbox.simulation.Fleet;
import outbox.simulation.Story;

/** Runs stories over a range of seeds: Simulate FIRST LAST [STORY...]. Without a story it runs all, and the fleet. */
public final class Simulate {
    private Simulate() {}

    public static void main(String[] arguments) throws IOException {
        long first = Long.parseLong(arguments[0]);
        long last = Long.parseLong(arguments[1]);
        List<Story> named = Arrays.stream(arguments)
                .skip(2)
                .map(name -> Story.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList();
        long failed = 0;
        for (Story story : named.isEmpty() ? List.of(Story.values()) : named) {
            if (story.isPossibleHere()) {
                failed += run(story, first, last);
            } else {
                System.out.println(story + ": skipped, since it needs the right to mount");
            }
        }
        if (named.isEmpty()) {
            System.out.println("10,000 devices back online: at most " + Fleet.peakPerSecond(10_000, true)
                    + " a second with jitter, " + Fleet.peakPerSecond(10_000, false) + " without");
        }
        System.exit(failed == 0 ? 0 : 1);
    }

    /** Returns how many seeds failed. A single seed shows where it did. */
    private static long run(Story story, long first, long last) throws IOException {
        long began = System.nanoTime();
        long failed = 0;
        for (long seed = first; seed <= last; seed++) {
            try {
                story.run(seed);
            } catch (AssertionError e) {
                System.out.println(e.getMessage());
                if (first == last) {
                    e.printStackTrace(System.out);
                }
                failed++;
            }
        }
        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.printf("%s: %d seeds, %d failed, %.1f s%n", story, last - first + 1, failed, seconds);
        return failed;
    }
}
