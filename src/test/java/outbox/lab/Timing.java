package outbox.lab;

import java.io.IOException;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import outbox.support.Driver;

/** Times whole processes. */
final class Timing {
    interface Trial {
        double measure() throws IOException;
    }

    private Timing() {}

    /** Seconds from start to exit. */
    static double of(ProcessBuilder builder, int expectedCode) throws IOException {
        builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectError(ProcessBuilder.Redirect.DISCARD);
        long start = System.nanoTime();
        int code;
        try {
            code = builder.start().waitFor();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        double seconds = since(start);
        if (code != expectedCode) {
            throw new AssertionError(builder.command() + " exited with " + code);
        }
        return seconds;
    }

    static double of(Object... command) throws IOException {
        return of(new ProcessBuilder(Driver.words(command)), 0);
    }

    static double since(long startNanos) {
        return (double) (System.nanoTime() - startNanos) / 1e9;
    }

    /** The median of each. They take turns, so that a slow spell of the machine falls on all alike. */
    static double[] medians(int rounds, Trial... trials) throws IOException {
        double[][] results = new double[trials.length][rounds];
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < trials.length; i++) {
                results[i][round] = trials[i].measure();
            }
        }
        return Stream.of(results)
                .mapToDouble(each -> DoubleStream.of(each).sorted().toArray()[rounds / 2])
                .toArray();
    }
}
