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

/** The parts of the benchmark that time one call. */
final class Calls {
    private static final String EMPTY_JVM = "empty JVM";

    private final Workbench bench;
    private final int rounds;
    private final String url;
    private final String body = Workbench.body(0);
    private final Path ca;

    Calls(Workbench bench) {
        this.bench = bench;
        rounds = bench.rounds(31);
        url = bench.nginx.url() + "/";
        ca = bench.directory.resolve("ca.pem");
    }

    /** The everyday calls, beside the last release. */
    void start() throws IOException {
        compare("One `enqueue -d`", "", "pending", "enqueue", url, "-d", body);
        compare("`outbox curl` over HTTP", "", "delivered", "curl", "-fsS", url, "--json", body);
        try (Nginx nginx = secureServer()) {
            String config = "[kinds.api]\nurl = \"%s\"\nbearer = \"token\"\ntls = { ca = \"%s\" }\n"
                    .formatted(secureUrl(nginx), ca);
            compare(
                    "`send --kind` over HTTPS, with a config",
                    config,
                    "delivered",
                    "send",
                    "--kind",
                    "api",
                    "--json",
                    body);
        }
    }

    void others() throws IOException {
        local();
        throughCurl();
        onTheSocket();
    }

    /** Each call must leave one more operation in {@code state}. */
    private void compare(String label, String config, String state, Object... arguments) throws IOException {
        Launcher ours = bench.fresh("start");
        Launcher last = bench.freshOfLastRelease("start");
        for (Launcher outbox : List.of(ours, last)) {
            if (!config.isEmpty()) {
                outbox.configure(config);
            }
            // The call that makes the store is not timed.
            outbox.call(arguments).ok();
        }
        double[] seconds = Timing.medians(
                rounds,
                Calls::emptyJvm,
                () -> Timing.of(ours.builder(arguments), 0),
                () -> Timing.of(last.builder(arguments), 0));
        for (Launcher outbox : List.of(ours, last)) {
            if (outbox.count(state) != rounds + 1) {
                throw new AssertionError(label + ": not all are " + state);
            }
            bench.time(arguments[0].toString(), outbox, 0, arguments);
        }
        Table.times(label, seconds[1], EMPTY_JVM, seconds[0]);
        Table.times("", seconds[1], LastRelease.NAME, seconds[2]);
    }

    private void local() throws IOException {
        Launcher outbox = bench.fresh("calls");
        Launcher configured = configured();
        Launcher idle = bench.fresh("idle");
        idle.call("send", url, "-d", body).ok();
        double[] seconds = Timing.medians(
                rounds,
                Calls::emptyJvm,
                () -> Timing.of(outbox.builder("enqueue", url, "--json", body), 0),
                () -> Timing.of(configured.builder("enqueue", "--kind", "api", "--json", body), 0),
                () -> Timing.of(idle.builder("run"), 0),
                () -> Timing.of(outbox.builder("status"), 0));
        Table.times("One `enqueue --json`", seconds[1], EMPTY_JVM, seconds[0]);
        Table.times("One `enqueue --json`, with a config", seconds[2], EMPTY_JVM, seconds[0]);
        Table.times("`run` with nothing due", seconds[3], EMPTY_JVM, seconds[0]);
        Table.times("`status`", seconds[4], EMPTY_JVM, seconds[0]);
    }

    /** The system's bundle has the test's authority added at its end. */
    private void throughCurl() throws IOException {
        try (Nginx nginx = secureServer()) {
            String secure = secureUrl(nginx);
            Launcher outbox = bench.fresh("calls");
            Launcher system = bench.fresh("system");
            String bundle = Files.readString(Path.of("/etc/ssl/certs/ca-certificates.crt")) + Files.readString(ca);
            system.environment.put(
                    "CURL_CA_BUNDLE",
                    Files.writeString(bench.directory.resolve("bundle.pem"), bundle)
                            .toString());
            double[] seconds = Timing.medians(
                    rounds,
                    Calls::emptyJvm,
                    () -> Timing.of(outbox.builder("curl", "-fsS", "--noproxy", "*", url), 0),
                    () -> Timing.of(outbox.builder("curl", "-fsS", secure, "--json", body, "--cacert", ca), 0),
                    () -> Timing.of(system.builder("curl", "-fsS", secure, "--json", body), 0));
            if (outbox.count("delivered") + system.count("delivered") != 2L * rounds) {
                throw new AssertionError("some calls were only queued");
            }
            Table.times("A question through `outbox curl`", seconds[1], EMPTY_JVM, seconds[0]);
            Table.times("`outbox curl` over HTTPS", seconds[2], EMPTY_JVM, seconds[0]);
            Table.times("The same, with the system's authorities", seconds[3], EMPTY_JVM, seconds[0]);
            bench.time("curl, over HTTPS", system, 0, "curl", "-fsS", secure, "--json", body);
        }
    }

    private void onTheSocket() throws IOException {
        Launcher outbox = configured();
        List<String> curl = List.of("curl", "-fsS", "--noproxy", "*", "--json", body);
        try (Programs.Daemon runner = outbox.start("run", "--watch", "--listen")) {
            Path socket = outbox.store.resolve("outbox.sock");
            Driver.until(() -> Files.exists(socket));
            double[] seconds = Timing.medians(
                    10 * rounds,
                    () -> Timing.of(curl, url),
                    () -> Timing.of(curl, "--unix-socket", socket, "http://outbox/api"));
            Table.times("One enqueue by curl on the socket", seconds[1], "plain curl", seconds[0]);
            bench.peaks.note("run --watch --listen", outbox, Workbench.status(runner.process(), "VmHWM"));
        }
    }

    private Launcher configured() throws IOException {
        Launcher outbox = bench.fresh("configured");
        outbox.configure("[kinds.api]\nurl = \"" + url + "\"\n");
        return outbox;
    }

    /** Also writes its authority to {@link #ca}. */
    private Nginx secureServer() throws IOException {
        Path leaf = bench.directory.resolve("leaf.pem");
        try {
            Authority authority = new Authority();
            Authority.Issued issued = authority.issue("RSA", "127.0.0.1");
            Authority.writePem(ca, authority.certificate);
            Authority.writePem(leaf, issued.certificate(), issued.keys().getPrivate());
        } catch (Exception e) {
            throw new IOException(e);
        }
        String tls = "ssl_protocols TLSv1.2 TLSv1.3; ssl_certificate " + leaf + "; ssl_certificate_key " + leaf + ";";
        return new Nginx(bench.directory, Programs.freePort(), tls, "ssl", "location / { return 200; }");
    }

    private static String secureUrl(Nginx nginx) {
        return nginx.url().replace("http:", "https:");
    }

    private static double emptyJvm() throws IOException {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        return Timing.of(java, "-cp", Launcher.PROJECT.resolve("target/test-classes"), Peers.class.getName());
    }
}
