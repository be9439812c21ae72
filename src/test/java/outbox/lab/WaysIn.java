package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/** The benchmark's rows for a followed file, a spool and the gateway. */
final class WaysIn {
    private static final int ROUNDS = 3;
    private static final int LINES = 200_000;
    private static final int FILES = 10_000;
    private static final Duration IDLE = Duration.ofSeconds(30);

    private final Workbench bench;
    private final Peers peers;
    private final String url;

    WaysIn(Workbench bench) {
        this.bench = bench;
        peers = new Peers(bench.directory, Workbench.body(0));
        url = bench.nginx.url();
    }

    void measure() throws IOException {
        follow();
        spool();
        gateway();
        idle();
        collect("run, with 100,000 files in a spool", "spool", folder(10 * FILES, ".jpg"), 10 * FILES);
        collect("run, following a million lines", "follow", bench.lines(1_000_000, 1), 1_000_000);
    }

    private void follow() throws IOException {
        Path lines = bench.lines(LINES, 1);
        double[] rates = Timing.medians(
                ROUNDS,
                () -> LINES / collect("run, following a file", "follow", lines, LINES),
                () -> LINES
                        / bench.time(
                                "enqueue --lines",
                                configured(""),
                                0,
                                "enqueue",
                                "--kind",
                                "api",
                                "--lines",
                                "-d",
                                "@" + lines),
                () -> peers.syslogNgFollowing(lines, LINES));
        Table.rates("`follow`, 200,000 lines", rates[0], "`enqueue --lines`", rates[1]);
        Table.rates("", rates[0], "syslog-ng", rates[2]);
    }

    private void spool() throws IOException {
        double[] rates = Timing.medians(
                ROUNDS,
                () -> FILES / collect("run, with a spool", "spool", folder(FILES, ".jpg"), FILES),
                () -> enqueueEach(30));
        Table.rates("`spool`, 10,000 small files", rates[0], "an `enqueue` for each", rates[1]);
    }

    private void gateway() throws IOException {
        int port = Programs.freePort();
        String body = Workbench.body(0);
        Launcher outbox = configured("gateway = \"127.0.0.1:" + port + "\"");
        String gateway = "http://127.0.0.1:" + port + "/";
        try (Programs.Daemon runner = outbox.start("run", "--watch")) {
            Driver.until(
                    () -> Programs.run("curl", "-fs", "--noproxy", "*", gateway).code() == 0);
            double[] seconds = Timing.medians(
                    311,
                    () -> Timing.of("curl", "-fsS", "--noproxy", "*", "--json", body, gateway),
                    () -> Timing.of("curl", "-fsS", "--noproxy", "*", "--json", body, url));
            Table.times("One call by curl through the gateway", seconds[0], "straight to the server", seconds[1]);
            bench.peaks.note("run --watch, with a gateway", outbox, Workbench.status(runner.process(), "VmHWM"));
        }
    }

    private void idle() throws IOException {
        Path log = Files.writeString(bench.directory.resolve("idle.log"), "one line\n");
        Launcher outbox = configured("follow = \"%s\"\n[kinds.camera]\nurl = \"%s\"\nspool = \"%s\""
                .formatted(log, url, folder(FILES, ".part")));
        try (Programs.Daemon runner = outbox.start("run", "--watch")) {
            Server.pause(IDLE.dividedBy(2));
            Duration before = runner.process().info().totalCpuDuration().orElseThrow();
            FileTime written = Files.getLastModifiedTime(outbox.store.resolve("outbox.db-wal"));
            Server.pause(IDLE);
            Duration used =
                    runner.process().info().totalCpuDuration().orElseThrow().minus(before);
            boolean wrote = !written.equals(Files.getLastModifiedTime(outbox.store.resolve("outbox.db-wal")));
            System.out.printf(
                    "| Idle beside a file, and 10,000 files to leave alone | %.2f%% of a core | writes to the database | %s |%n",
                    100.0 * used.toMillis() / IDLE.toMillis(), wrote ? "some" : "none");
        }
    }

    /** Returns the seconds of a run that stores all of the source, and is paused so that it sends nothing. */
    private double collect(String label, String key, Path source, int count) throws IOException {
        Launcher outbox = configured(key + " = \"" + source + "\"");
        double seconds = bench.time(label, outbox, 75, "run");
        if (outbox.count("pending") != count) {
            throw new AssertionError(key + " did not store " + count);
        }
        return seconds;
    }

    private double enqueueEach(int count) throws IOException {
        Launcher outbox = configured("");
        Path folder = folder(count, ".jpg");
        double seconds = 0;
        for (String name : Scratch.names(folder)) {
            seconds +=
                    Timing.of(outbox.builder("enqueue", "--kind", "api", "/", "-T", folder.resolve(name), "--move"), 0);
        }
        return count / seconds;
    }

    private Launcher configured(String lines) throws IOException {
        Launcher outbox = bench.fresh("ways-in");
        outbox.configure("[kinds.api]\nurl = \"" + url + "\"\n" + lines);
        outbox.call("pause", "--kind", lines.startsWith("gateway") ? "none" : "api")
                .ok();
        return outbox;
    }

    private Path folder(int files, String ending) throws IOException {
        Path folder = Files.createTempDirectory(bench.directory, "folder");
        FileTime settled = FileTime.from(Instant.now().minus(Duration.ofHours(1)));
        for (int i = 0; i < files; i++) {
            Files.setLastModifiedTime(Files.writeString(folder.resolve(i + ending), Workbench.body(i)), settled);
        }
        return folder;
    }
}
