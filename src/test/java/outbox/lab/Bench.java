package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.support.Authority;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Nginx;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/** Measures outbox and its peers in one run, and prints medians and ratios. docs/performance.md has the method. */
public final class Bench {
    private static final int CALLS = 31;
    private static final int ROUNDS = 5;
    private static final int SLOW_ROUNDS = 3;

    private final Workbench bench;
    private final Peers peers;
    private final String url;
    private final String body = Workbench.body(0);

    private Bench(Workbench bench) {
        this.bench = bench;
        peers = new Peers(bench.directory, body);
        url = bench.nginx.url() + "/";
    }

    public static void main(String[] arguments) throws IOException {
        List<String> parts = arguments.length > 0
                ? List.of(arguments)
                : List.of(
                        "start", "intake", "drain", "latency", "syncs", "writes", "scale", "chains", "uploads",
                        "sources", "idle");
        // Beside the build, because a temp folder may be in memory, where a sync costs nothing.
        try (Scratch scratch = new Scratch(Files.createTempDirectory(Launcher.PROJECT.resolve("target"), "bench"));
                Nginx nginx = new Nginx(
                        scratch.path(),
                        Programs.freePort(),
                        "",
                        "",
                        "location / { return 200; } location /slow { echo_read_request_body; echo_sleep 0.02; echo -n ''; }")) {
            Bench run = new Bench(new Workbench(scratch.path(), nginx));
            System.out.println("| Measure | outbox | Beside | Ratio |\n|---|---|---|---|");
            for (String part : parts) {
                switch (part) {
                    case "start" -> run.start();
                    case "intake" -> run.intake();
                    case "drain" -> run.drain();
                    case "latency" -> run.latency();
                    case "syncs" -> run.syncs();
                    case "writes" -> new Costs(run.bench).writes();
                    case "scale" -> run.scale();
                    case "chains" -> new Costs(run.bench).chains();
                    case "uploads" -> new LargeFiles(run.bench).measure();
                    case "sources" -> new WaysIn(run.bench, run.peers).measure();
                    case "idle" -> new Costs(run.bench).idleWork();
                    default -> throw new IllegalArgumentException("there is no part called " + part);
                }
            }
            run.bench
                    .peakKilobytes()
                    .forEach((label, peak) ->
                            System.out.printf("| Peak memory, `%s` | %.0f MB | | |%n", label, peak * 1024 / 1e6));
        }
    }

    private void start() throws IOException {
        Launcher outbox = bench.fresh("start");
        Launcher idle = bench.fresh("idle");
        idle.call("send", url, "-d", body).ok();
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        double[] seconds = Timing.medians(
                CALLS,
                () -> Timing.of(java, "-cp", Launcher.PROJECT.resolve("target/test-classes"), Peers.class.getName()),
                () -> Timing.of(outbox.builder("enqueue", url, "-d", body), 0),
                () -> Timing.of(outbox.builder("enqueue", url, "--json", body), 0),
                () -> Timing.of(idle.builder("run"), 0),
                () -> Timing.of(outbox.builder("status"), 0));
        times("One `enqueue -d`", seconds[1], "empty JVM", seconds[0]);
        times("One `enqueue --json`", seconds[2], "empty JVM", seconds[0]);
        times("`run` with nothing due", seconds[3], "empty JVM", seconds[0]);
        times("`status`", seconds[4], "empty JVM", seconds[0]);

        calls(java);
        idle.configure("[kinds.api]\nurl = \"" + url + "\"\n");
        double[] configured = Timing.medians(
                CALLS,
                () -> Timing.of(java, "-cp", Launcher.PROJECT.resolve("target/test-classes"), Peers.class.getName()),
                () -> Timing.of(idle.builder("enqueue", "--kind", "api", "--json", body), 0));
        times("One `enqueue --json`, with a config", configured[1], "empty JVM", configured[0]);
        try (Programs.Daemon runner = idle.start("run", "--watch", "--listen")) {
            Path socket = idle.store.resolve("outbox.sock");
            Driver.until(() -> Files.exists(socket));
            double[] calls = Timing.medians(
                    10 * CALLS,
                    () -> Timing.of("curl", "-fsS", "--noproxy", "*", "--json", body, url),
                    () -> Timing.of(
                            "curl",
                            "-fsS",
                            "--noproxy",
                            "*",
                            "--unix-socket",
                            socket,
                            "--json",
                            body,
                            "http://outbox/api"));
            times("One enqueue by curl on the socket", calls[1], "plain curl", calls[0]);
            bench.notePeak("run --watch --listen", Workbench.status(runner.process(), "VmHWM"));
        }
    }

    /** The system's bundle has the test's authority added at its end. */
    private void calls(Path java) throws IOException {
        Path ca = bench.directory.resolve("ca.pem");
        Path leaf = bench.directory.resolve("leaf.pem");
        try {
            Authority authority = new Authority();
            Authority.Issued issued = authority.issue("RSA", "127.0.0.1");
            Authority.writePem(ca, authority.certificate);
            Authority.writePem(leaf, issued.certificate(), issued.keys().getPrivate());
        } catch (Exception e) {
            throw new IOException(e);
        }
        Launcher outbox = bench.fresh("calls");
        Launcher system = bench.fresh("system");
        String bundle = Files.readString(Path.of("/etc/ssl/certs/ca-certificates.crt")) + Files.readString(ca);
        system.environment.put(
                "CURL_CA_BUNDLE",
                Files.writeString(bench.directory.resolve("bundle.pem"), bundle).toString());
        int port = Programs.freePort();
        String tls = "ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate " + leaf + "; ssl_certificate_key " + leaf + ";";
        try (Nginx nginx = new Nginx(bench.directory, port, tls, "ssl", "location / { return 200; }")) {
            String secure = nginx.url().replace("http:", "https:");
            double[] seconds = Timing.medians(
                    CALLS,
                    () -> Timing.of(
                            java, "-cp", Launcher.PROJECT.resolve("target/test-classes"), Peers.class.getName()),
                    () -> Timing.of(outbox.builder("curl", "-fsS", url, "--json", body), 0),
                    () -> Timing.of(outbox.builder("curl", "-fsS", secure, "--json", body, "--cacert", ca), 0),
                    () -> Timing.of(system.builder("curl", "-fsS", secure, "--json", body), 0),
                    () -> Timing.of(outbox.builder("curl", "-fsS", "--noproxy", "*", url), 0));
            if (outbox.count("delivered") + system.count("delivered") != 3 * CALLS) {
                throw new AssertionError("some calls were only queued");
            }
            times("A question through `outbox curl`", seconds[4], "empty JVM", seconds[0]);
            times("`outbox curl` over HTTP", seconds[1], "empty JVM", seconds[0]);
            times("`outbox curl` over HTTPS", seconds[2], "empty JVM", seconds[0]);
            times("The same, with the system's authorities", seconds[3], "empty JVM", seconds[0]);
            bench.time("curl", system, 0, "curl", "-fsS", secure, "--json", body);
        }
    }

    private void intake() throws IOException {
        double[] rates = Timing.medians(
                ROUNDS,
                () -> 200_000 / bench.fill(bench.fresh("intake"), 200_000, 1, url),
                () -> peers.tape(20_000),
                () -> peers.curl(url, 20_000));
        rates("`enqueue --lines`, 200,000", rates[0], "tape2", rates[1]);
        rates("", rates[0], "curl", rates[2]);
    }

    private void drain() throws IOException {
        double[] rates = Timing.medians(
                ROUNDS,
                () -> peers.curl(url, 20_000),
                () -> drainRate(url, 20_000, 1, 1),
                () -> peers.nq(url, 300),
                () -> peers.syslogNg(bench.lines(20_000, 1), 20_000, 1),
                () -> drainRate(url, 200_000, 1, 25),
                () -> peers.syslogNg(bench.lines(200_000, 1), 200_000, 25));
        rates("Drain, one lane, 20,000", rates[1], "curl", rates[0]);
        rates("", rates[1], "nq with curl", rates[2]);
        rates("", rates[1], "syslog-ng", rates[3]);
        rates("Drain, batches of 25, 200,000", rates[4], "curl", rates[0]);
        rates("", rates[4], "syslog-ng", rates[5]);
    }

    private void latency() throws IOException {
        String slow = url + "slow";
        double[] rates = Timing.medians(
                SLOW_ROUNDS,
                () -> peers.curl(slow, 250),
                () -> drainRate(slow, 1000, 1, 1),
                () -> drainRate(slow, 8000, 8, 1));
        rates("Drain, 20 ms replies, one lane, 1,000", rates[1], "curl", rates[0]);
        rates("Drain, 20 ms replies, 8 lanes, 8,000", rates[2], "curl", rates[0]);
    }

    private void syncs() throws IOException {
        syncs("one lane", 1000, 1, 1);
        syncs("8 lanes", 4000, 8, 1);
        syncs("batches of 25", 25_000, 1, 25);
    }

    private void syncs(String label, int count, int lanes, int batch) throws IOException {
        Launcher outbox = filled(url, count, lanes, batch);
        Path trace = bench.directory.resolve("trace");
        outbox.command.addAll(
                0,
                List.of(
                        "strace",
                        "-f",
                        "-qq",
                        "--seccomp-bpf",
                        "-o",
                        trace,
                        "-e",
                        "trace=fsync,fdatasync",
                        "-e",
                        "inject=fsync,fdatasync:delay_exit=10000"));
        double seconds = bench.drain(outbox, count / batch, 0);
        long syncs = Files.readAllLines(trace).stream()
                .filter(line -> line.contains("sync("))
                .count();
        System.out.printf(
                "| Drain with 10 ms syncs, %s | %,.0f/s | syncs per operation | %.2f |%n",
                label, count / seconds, (double) syncs / count);
    }

    private void scale() throws IOException {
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
                    () -> bench.drain(filled(url, 10_000, smallLanes, 1), 10_000, 0));
            System.out.printf(
                    "| A million queued: a delivery%s | %.0f µs | ten thousand queued, %.0f µs | %.2f |%n",
                    where, seconds[0] * 100, seconds[1] * 100, seconds[0] / seconds[1]);
        }
    }

    private void compare(String label, Launcher large, Launcher small, int code, Object... arguments)
            throws IOException {
        String command = arguments[0].toString();
        double[] seconds = Timing.medians(
                CALLS / 2,
                () -> bench.time(command, large, code, arguments),
                () -> bench.time(command, small, code, arguments));
        times("A million queued: " + label, seconds[0], "ten thousand queued", seconds[1]);
    }

    private double drainRate(String to, int count, int lanes, int batch) throws IOException {
        return count / bench.drain(filled(to, count, lanes, batch), count / batch, 0);
    }

    private Launcher filled(String to, int count, int lanes, int batch) throws IOException {
        Launcher outbox = bench.fresh("drain");
        point(outbox, to, batch);
        bench.fill(outbox, count, lanes, "--kind", "api");
        return outbox;
    }

    private static void point(Launcher outbox, String to, int batch) {
        outbox.configure(
                "[kinds.api]\nurl = \"" + to + "\"\n" + (batch > 1 ? "batch = { size = " + batch + " }\n" : ""));
    }

    static void times(String label, double ours, String peer, double theirs) {
        System.out.printf(
                "| %s | %.1f ms | %s, %.1f ms | %.2f |%n", label, ours * 1000, peer, theirs * 1000, ours / theirs);
    }

    static void rates(String label, double ours, String peer, double theirs) {
        System.out.printf("| %s | %,.1f/s | %s, %,.1f/s | %.2f |%n", label, ours, peer, theirs, ours / theirs);
    }
}
