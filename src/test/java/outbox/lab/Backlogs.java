package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.support.Launcher;
import outbox.support.Server;

/** The parts of the benchmark that store and deliver many operations. */
final class Backlogs {
    private static final int ROUNDS = 5;
    private static final int SLOW_ROUNDS = 3;
    private static final String INTAKE = "`enqueue --lines`, 200,000";
    private static final String ONE_LANE = "Drain, one lane, 20,000";
    private static final String BATCHES = "Drain, batches of 25, 200,000";

    private final Workbench bench;
    private final Peers peers;
    private final String url;
    private final String body = Workbench.body(0);
    private final int few;
    private final int many;

    Backlogs(Workbench bench) {
        this.bench = bench;
        peers = new Peers(bench.directory, body);
        url = bench.nginx.url() + "/";
        few = bench.size(20_000);
        many = bench.size(200_000);
    }

    void intake() throws IOException {
        double[] rates = Timing.medians(
                bench.rounds(ROUNDS),
                () -> peers.curl(url, few),
                () -> many / bench.fill(fresh(), many, 1, url),
                () -> many / bench.fill(freshOfLastRelease(), many, 1, url));
        Table.rates(INTAKE, rates[1], "curl", rates[0]);
        Table.rates("", rates[1], LastRelease.NAME, rates[2]);
    }

    void drain() throws IOException {
        double[] rates = Timing.medians(
                bench.rounds(ROUNDS),
                () -> peers.curl(url, few),
                () -> new Limit(bench).rate(few),
                () -> drainRate(fresh(), url, few, 1, 1),
                () -> drainRate(freshOfLastRelease(), url, few, 1, 1),
                () -> drainRate(fresh(), url, many, 1, 25),
                () -> drainRate(freshOfLastRelease(), url, many, 1, 25));
        Table.rates(ONE_LANE, rates[2], "curl", rates[0]);
        Table.rates("", rates[2], LastRelease.NAME, rates[3]);
        Table.rates("", rates[2], "the limit", rates[1]);
        Table.rates("The limit: a synced page and a request", rates[1], "curl", rates[0]);
        Table.rates(BATCHES, rates[4], "curl", rates[0]);
        Table.rates("", rates[4], LastRelease.NAME, rates[5]);
    }

    void otherQueues() throws IOException {
        double[] rates = Timing.medians(
                bench.rounds(SLOW_ROUNDS),
                () -> many / bench.fill(fresh(), many, 1, url),
                () -> peers.tape(few),
                () -> drainRate(fresh(), url, few, 1, 1),
                () -> peers.nq(url, bench.size(300)),
                () -> peers.syslogNg(bench.lines(few, 1), few, 1),
                () -> drainRate(fresh(), url, many, 1, 25),
                () -> peers.syslogNg(bench.lines(many, 1), many, 25));
        Table.rates(INTAKE, rates[0], "tape2", rates[1]);
        Table.rates(ONE_LANE, rates[2], "nq with curl", rates[3]);
        Table.rates("", rates[2], "syslog-ng", rates[4]);
        Table.rates(BATCHES, rates[5], "syslog-ng", rates[6]);
    }

    void latency() throws IOException {
        String slow = url + "slow";
        double[] rates = Timing.medians(
                SLOW_ROUNDS,
                () -> peers.curl(slow, 250),
                () -> drainRate(fresh(), slow, 1000, 1, 1),
                () -> drainRate(fresh(), slow, 8000, 8, 1));
        Table.rates("Drain, 20 ms replies, one lane, 1,000", rates[1], "curl", rates[0]);
        Table.rates("Drain, 20 ms replies, 8 lanes, 8,000", rates[2], "curl", rates[0]);
    }

    void syncs() throws IOException {
        syncs("one lane", 1000, 1, 1);
        syncs("8 lanes", 4000, 8, 1);
        syncs("batches of 25", 25_000, 1, 25);
    }

    private void syncs(String label, int count, int lanes, int batch) throws IOException {
        Launcher outbox = filled(fresh(), url, count, lanes, batch);
        Path trace = bench.directory.resolve("trace");
        outbox.tamperWithSyncs("delay_exit=10000", trace);
        double seconds = bench.drain(outbox, count / batch, 0);
        long syncs = Files.readAllLines(trace).stream()
                .filter(line -> line.contains("sync("))
                .count();
        System.out.printf(
                "| Drain with 10 ms syncs, %s | %,.0f/s | syncs per operation | %.2f |%n",
                label, count / seconds, (double) syncs / count);
    }

    void scale() throws IOException {
        for (int lanes : new int[] {1, 100_000}) {
            String where = lanes == 1 ? ", one lane" : ", 100,000 lanes";
            Launcher large = bench.fresh("large");
            Launcher small = bench.fresh("small");
            int smallLanes = Math.max(1, lanes / 100);
            try (Server down = new Server()) {
                for (Launcher outbox : List.of(large, small)) {
                    point(outbox, down.url(), 1);
                }
                bench.fill(large, 1_000_000, lanes, "--kind", "api");
                bench.fill(small, 10_000, smallLanes, "--kind", "api");
                compare("`enqueue`" + where, large, small, 0, "enqueue", "--kind", "api", "-d", body);
                compare("`status`" + where, large, small, 0, "status");
                compare("An offline `run --now`" + where, large, small, 75, "run", "--now");
            }
            point(large, url, 1);
            double[] seconds = Timing.medians(
                    SLOW_ROUNDS,
                    () -> bench.drain(large, 10_000, 75, "--now", "--limit", 10_000),
                    () -> bench.drain(filled(fresh(), url, 10_000, smallLanes, 1), 10_000, 0));
            System.out.printf(
                    "| A million queued: a delivery%s | %.0f µs | ten thousand queued, %.0f µs | %.2f |%n",
                    where, seconds[0] * 100, seconds[1] * 100, seconds[0] / seconds[1]);
        }
    }

    private void compare(String label, Launcher large, Launcher small, int code, Object... arguments)
            throws IOException {
        String command = arguments[0].toString();
        double[] seconds = Timing.medians(
                15,
                () -> bench.time(command, large, code, arguments),
                () -> bench.time(command, small, code, arguments));
        Table.times("A million queued: " + label, seconds[0], "ten thousand queued", seconds[1]);
    }

    private static void point(Launcher outbox, String to, int batch) {
        outbox.configure(
                "[kinds.api]\nurl = \"" + to + "\"\n" + (batch > 1 ? "batch = { size = " + batch + " }\n" : ""));
    }

    private double drainRate(Launcher empty, String to, int count, int lanes, int batch) throws IOException {
        return count / bench.drain(filled(empty, to, count, lanes, batch), count / batch, 0);
    }

    private Launcher filled(Launcher outbox, String to, int count, int lanes, int batch) throws IOException {
        point(outbox, to, batch);
        bench.fill(outbox, count, lanes, "--kind", "api");
        return outbox;
    }

    private Launcher fresh() throws IOException {
        return bench.fresh("backlog");
    }

    private Launcher freshOfLastRelease() throws IOException {
        return bench.freshOfLastRelease("backlog");
    }
}
