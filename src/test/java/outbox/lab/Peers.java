package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.squareup.tape2.QueueFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import outbox.support.Driver;
import outbox.support.Nginx;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/** What outbox is measured beside. Each method returns operations a second. */
final class Peers {
    private final Path directory;
    private final String body;

    Peers(Path directory, String body) {
        this.directory = directory;
        this.body = body;
    }

    /** The empty JVM. */
    public static void main(String[] arguments) {}

    /** On one kept-alive connection. */
    double curl(String url, int count) throws IOException {
        return count / Timing.of("curl", "-fsS", "--noproxy", "*", "--json", body, url + "?[1-" + count + "]");
    }

    /** The jobs are queued behind one that waits for a pipe, so that only the drain is timed. */
    double nq(String url, int count) throws IOException {
        Path queue = Files.createTempDirectory(directory, "nq");
        Path gate = queue.resolve("gate");
        Timing.of("mkfifo", gate);
        Timing.of("env", "NQDIR=" + queue, "nq", "cat", gate);
        for (int i = 0; i < count; i++) {
            Timing.of("env", "NQDIR=" + queue, "nq", "curl", "-fsS", "--noproxy", "*", "--json", body, url);
        }
        long start = System.nanoTime();
        Files.writeString(gate, "");
        Timing.of("env", "NQDIR=" + queue, "nq", "-w");
        return count / Timing.since(start);
    }

    /** Each append is synced. */
    double tape(int count) throws IOException {
        Path file = directory.resolve("tape");
        byte[] bytes = body.getBytes(UTF_8);
        try (QueueFile queue = new QueueFile.Builder(file.toFile()).build()) {
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                queue.add(bytes);
            }
            return count / Timing.since(start);
        } finally {
            Files.delete(file);
        }
    }

    /** Its disk buffer is filled while the server is down, and then the drain is timed from the process's start. */
    double syslogNg(Path lines, int count, int batch) throws IOException {
        Path home = Files.createTempDirectory(directory, "syslog-ng");
        int port = Programs.freePort();
        Path config = Files.writeString(home.resolve("conf"), """
                @version: 3.38
                source lines { stdin(flags(no-parse) log-fetch-limit(1000) log-iw-size(1000)); };
                destination server {
                    http(url("http://127.0.0.1:%d/") method("POST") body("${MESSAGE}") batch-lines(%d)
                        disk-buffer(reliable(yes) disk-buf-size(1073741824) dir("%s")));
                };
                log { source(lines); destination(server); flags(flow-control); };
                """.formatted(port, batch > 1 ? batch : 0, home));
        List<String> command = syslogNgCommand(home, config);
        try (InputStream in = Files.newInputStream(lines)) {
            Programs.run(new ProcessBuilder(command), in).ok();
        }
        try (Nginx nginx = new Nginx(home, port, "", "", "location / { return 200; }")) {
            long start = System.nanoTime();
            try (Programs.Daemon daemon = Programs.start(new ProcessBuilder(command))) {
                Driver.until(() -> !daemon.process().isAlive() || nginx.requests() >= count / batch);
                if (!daemon.process().isAlive()) {
                    throw new AssertionError("syslog-ng stopped");
                }
                return count / Timing.since(start);
            }
        } finally {
            Scratch.delete(home);
        }
    }

    /** Lines a second that syslog-ng moves from a file into its reliable disk buffer, while its server is away. */
    double syslogNgFollowing(Path lines, int count) throws IOException {
        Path home = Files.createTempDirectory(directory, "syslog-ng");
        Path config = Files.writeString(home.resolve("conf"), """
                @version: 3.38
                options { stats-level(1); };
                source lines { file("%s" flags(no-parse) log-fetch-limit(1000) log-iw-size(1000)); };
                destination server {
                    http(url("http://127.0.0.1:%d/") method("POST") body("${MESSAGE}")
                        disk-buffer(reliable(yes) disk-buf-size(1073741824) dir("%s")));
                };
                log { source(lines); destination(server); flags(flow-control); };
                """.formatted(lines, Programs.freePort(), home));
        long start = System.nanoTime();
        try (Programs.Daemon daemon = Programs.start(new ProcessBuilder(syslogNgCommand(home, config)))) {
            Driver.until(() -> {
                Server.pause(Duration.ofMillis(20));
                String stats = Programs.run("/usr/sbin/syslog-ng-ctl", "stats", "-c", home.resolve("control"))
                        .out();
                return !daemon.process().isAlive() || stats.contains(";queued;" + count + "\n");
            });
            if (!daemon.process().isAlive()) {
                throw new AssertionError("syslog-ng stopped");
            }
            return count / Timing.since(start);
        } finally {
            Scratch.delete(home);
        }
    }

    private static List<String> syslogNgCommand(Path home, Path config) {
        return Driver.words(
                "/usr/sbin/syslog-ng",
                "-F",
                "--no-caps",
                "-f",
                config,
                "-R",
                home.resolve("persist"),
                "-p",
                home.resolve("pid"),
                "-c",
                home.resolve("control"));
    }
}
