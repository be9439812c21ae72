package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Nginx;
import outbox.support.Programs;
import outbox.support.Scratch;

/** Measures outbox and its peers in one run, and prints medians and ratios. docs/performance.md has the method. */
public final class Bench {
    /** The parts that a release is judged by. */
    private static final List<String> TARGETS = List.of("start", "intake", "drain", "writes", "memory", "pieces");

    private static final List<String> OTHERS =
            List.of("calls", "peers", "latency", "syncs", "scale", "chains", "uploads", "links", "sources", "idle");

    /** Makes the parts of {@link #TARGETS} small and short. That shows that they work, and measures nothing. */
    private static final String SMOKE = "--smoke";

    private static final String LOCATIONS =
            "location / { return 200; } location /slow { echo_read_request_body; echo_sleep 0.02; echo -n ''; }";

    private Bench() {}

    public static void main(String[] arguments) throws IOException {
        List<String> parts = parts(arguments);
        // Beside the build, because a temp folder may be in memory, where a sync costs nothing.
        try (Scratch scratch = new Scratch(Files.createTempDirectory(Launcher.PROJECT.resolve("target"), "bench"));
                Nginx nginx = new Nginx(scratch.path(), Programs.freePort(), "", "", LOCATIONS)) {
            Workbench bench =
                    new Workbench(scratch.path(), nginx, List.of(arguments).contains(SMOKE));
            Table.head();
            for (String part : parts) {
                measure(part, bench);
            }
            bench.peaks.print();
        }
    }

    private static List<String> parts(String[] arguments) {
        List<String> parts = new ArrayList<>();
        for (String word : arguments) {
            if (word.equals("targets")) {
                parts.addAll(TARGETS);
            } else if (!word.equals(SMOKE)) {
                parts.add(word);
            }
        }
        return parts.isEmpty() ? Driver.words(TARGETS, OTHERS) : parts;
    }

    private static void measure(String part, Workbench bench) throws IOException {
        switch (part) {
            case "start" -> new Calls(bench).start();
            case "calls" -> new Calls(bench).others();
            case "intake" -> new Backlogs(bench).intake();
            case "drain" -> new Backlogs(bench).drain();
            case "peers" -> new Backlogs(bench).otherQueues();
            case "latency" -> new Backlogs(bench).latency();
            case "syncs" -> new Backlogs(bench).syncs();
            case "scale" -> new Backlogs(bench).scale();
            case "writes" -> new Costs(bench).writes();
            case "memory" -> new Costs(bench).memory();
            case "chains" -> new Costs(bench).chains();
            case "idle" -> new Costs(bench).idleWork();
            case "pieces" -> new LargeFiles(bench).pieces();
            case "uploads" -> new LargeFiles(bench).otherWays();
            case "links" -> new LargeFiles(bench).badLinks();
            case "sources" -> new WaysIn(bench).measure();
            default ->
                throw new IllegalArgumentException(part + " is not one of " + Driver.words("targets", TARGETS, OTHERS));
        }
    }
}
