package outbox.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Server;

/** The parts of the benchmark that count what is written and held, and what work that is not being done costs. */
final class Costs {
    private static final int ROUNDS = 5;
    private static final int COUNT = 10_000;

    /** To the store's files. */
    private record Written(double kilobytes, double syncs) {}

    private record Wear(Written delivery, Written medianSend, double meanKilobytesOfSend) {}

    private final Workbench bench;
    private final String url;

    Costs(Workbench bench) {
        this.bench = bench;
        url = bench.nginx.url() + "/";
    }

    void writes() throws IOException {
        Wear ours = wear(bench.fresh("writes"));
        Wear last = wear(bench.freshOfLastRelease("writes"));
        compare("a delivery in a drain", ours.delivery, last.delivery);
        compare("a `send`", ours.medianSend, last.medianSend);
        Table.row(
                "Written by a `send`, on average",
                "%.1f kB",
                ours.meanKilobytesOfSend,
                LastRelease.NAME,
                last.meanKilobytesOfSend);
    }

    private static void compare(String subject, Written ours, Written last) {
        Table.row("Written by " + subject, "%.1f kB", ours.kilobytes, LastRelease.NAME, last.kilobytes);
        Table.row("", "%.2f syncs", ours.syncs, LastRelease.NAME, last.syncs);
    }

    /** The sends come second, so that they meet a store that is full of receipts. */
    private Wear wear(Launcher outbox) throws IOException {
        int count = bench.size(2 * COUNT);
        bench.fill(outbox, count, 1, url);
        Written drain = traced(outbox, "run");
        List<Written> sends = new ArrayList<>();
        for (int i = 0; i < bench.rounds(101); i++) {
            sends.add(traced(outbox, "send", url, "-d", Workbench.body(0)));
        }
        sends.sort(Comparator.comparingDouble(Written::kilobytes));
        return new Wear(
                new Written(drain.kilobytes / count, drain.syncs / count),
                sends.get(sends.size() / 2),
                sends.stream().mapToDouble(Written::kilobytes).average().orElseThrow());
    }

    /** Runs the commands that the other comparisons with the last release leave out, so that their peaks are noted. */
    void memory() throws IOException {
        Path export = chainExport(bench.size(10 * COUNT), false);
        for (Launcher outbox : List.of(bench.fresh("memory-store"), bench.freshOfLastRelease("memory-store"))) {
            bench.time("import", outbox, 0, "import", export);
            bench.time("status", outbox, 0, "status");
        }
    }

    /** Each is imported, parks with its first, comes back with it, and is delivered. */
    void chains() throws IOException {
        for (boolean fan : List.of(false, true)) {
            double longer = chain(10 * COUNT, fan);
            double shorter = chain(COUNT, fan);
            System.out.printf(
                    "| %s, for each | %.0f µs | 10,000, %.0f µs | %.2f |%n",
                    fan ? "100,000 that follow one" : "A chain of 100,000", longer, shorter, longer / shorter);
        }
    }

    private Path chainExport(int length, boolean fan) throws IOException {
        String line = "{\"key\":\"k%d\",\"kind\":\"api\",\"method\":\"POST\",\"headers\":[],\"body\":\"x\",\"url\":\""
                + url + "\",%s}";
        String follows = "\"options\":{\"after\":\"1\"},\"parents\":{\"1\":{\"kind\":\"api\",\"key\":\"k%d\"}}";
        return Files.write(
                bench.directory.resolve("export"),
                IntStream.range(0, length)
                        .mapToObj(
                                i -> line.formatted(i, i == 0 ? "\"ttl\":\"1ms\"" : follows.formatted(fan ? 0 : i - 1)))
                        .toList());
    }

    private double chain(int length, boolean fan) throws IOException {
        Path export = chainExport(length, fan);
        Launcher outbox = bench.fresh("chain");
        return (bench.time("import", outbox, 0, "import", export)
                        + bench.drain(outbox, 0, 1)
                        + bench.time("retry", outbox, 0, "retry", 1)
                        + bench.drain(outbox, length, 0))
                / length
                * 1e6;
    }

    void idleWork() throws IOException {
        blockedLanes();
        receipts();
        offlineDestinations();
    }

    private void blockedLanes() throws IOException {
        Launcher blocked = bench.fresh("blocked");
        Launcher clear = bench.fresh("clear");
        for (Launcher outbox : List.of(blocked, clear)) {
            outbox.configure("[kinds.api]\nurl = \"" + url + "\"\norder = \"strict\"\n");
        }
        bench.fill(blocked, 5 * COUNT, 5 * COUNT, "--kind", "api", "--ttl", "1ms");
        blocked.call("run").expect(1);
        bench.fill(blocked, 5 * COUNT, 5 * COUNT, "--kind", "api");
        double[] seconds = Timing.medians(ROUNDS, () -> drain(blocked, 75), () -> drain(clear, 0));
        Table.times("A drain of 10,000 beside 50,000 blocked strict lanes", seconds[0], "alone", seconds[1]);
    }

    private double drain(Launcher outbox, int code) throws IOException {
        bench.fill(outbox, COUNT, 1, "--kind", "api");
        return bench.drain(outbox, COUNT, code);
    }

    private void receipts() throws IOException {
        Launcher source = bench.fresh("source");
        bench.fill(source, COUNT, 1, url);
        Path export = Files.writeString(
                bench.directory.resolve("export"), source.call("export").ok().out());
        Timing.Trial besideReceipts = () -> {
            Launcher outbox = bench.fresh("import");
            bench.fill(outbox, COUNT, 1, url);
            bench.drain(outbox, COUNT, 0);
            return bench.time("import", outbox, 0, "import", export);
        };
        double[] seconds = Timing.medians(
                ROUNDS, besideReceipts, () -> bench.time("import", bench.fresh("import"), 0, "import", export));
        Table.times("An import of 10,000 beside 10,000 receipts", seconds[0], "into an empty store", seconds[1]);
    }

    /** Measured once their probes have reached the pace of the longest default backoff. */
    private void offlineDestinations() throws IOException {
        Launcher outbox = bench.fresh("offline");
        try (Server down = new Server()) {
            String line = "{\"key\":\"k\",\"kind\":\"k%d\",\"method\":\"GET\",\"headers\":[],\"url\":\"" + down.url()
                    + "\"}\n";
            outbox.feed(
                            IntStream.range(0, COUNT).mapToObj(line::formatted).collect(Collectors.joining()),
                            "import",
                            "-")
                    .ok();
            try (Programs.Daemon runner = outbox.start("run", "--watch", "--backoff", "5m")) {
                Server.pause(Duration.ofSeconds(165));
                Duration before = runner.process().info().totalCpuDuration().orElseThrow();
                Server.pause(Duration.ofSeconds(60));
                Duration used =
                        runner.process().info().totalCpuDuration().orElseThrow().minus(before);
                System.out.printf(
                        "| `run --watch` with 10,000 offline destinations | %.1f%% of a core | | |%n",
                        (double) used.toMillis() / 600);
            }
        }
    }

    /** The bytes that it passed to the system for the store's files, and its syncs. */
    private Written traced(Launcher outbox, Object... arguments) throws IOException {
        Path trace = bench.directory.resolve("trace");
        ProcessBuilder builder = outbox.builder(arguments);
        String calls = "trace=write,pwrite64,fsync,fdatasync";
        builder.command(Driver.words(
                "strace", "-f", "-qq", "-y", "-z", "--seccomp-bpf", "-o", trace, "-e", calls, builder.command()));
        Timing.of(builder, 0);
        double bytes = 0;
        int syncs = 0;
        for (String line : Files.readAllLines(trace, ISO_8859_1)) {
            if (line.contains("<" + outbox.store)) {
                bytes += Long.parseLong(line.substring(line.lastIndexOf(' ') + 1));
                syncs += line.contains("sync(") ? 1 : 0;
            }
        }
        return new Written(bytes / 1e3, syncs);
    }
}
