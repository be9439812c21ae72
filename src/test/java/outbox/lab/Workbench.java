package outbox.lab;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Nginx;
import outbox.support.Scratch;

/** Stores for the benchmark, and outbox processes on them whose peak memory is noted. */
final class Workbench {
    static final int BODY_BYTES = 200;

    final Path directory;
    final Nginx nginx;
    final Peaks peaks = new Peaks();
    private final boolean smoke;

    Workbench(Path directory, Nginx nginx, boolean smoke) {
        this.directory = directory;
        this.nginx = nginx;
        this.smoke = smoke;
    }

    int size(int usual) {
        return smoke ? usual / 20 : usual;
    }

    int rounds(int usual) {
        return smoke ? 1 : usual;
    }

    static String body(int group) {
        String start = "{\"group\":" + group + ",\"pad\":\"";
        return start + "x".repeat(BODY_BYTES - start.length() - 2) + "\"}";
    }

    Path lines(int count, int lanes) throws IOException {
        Path file = directory.resolve("lines-" + count + "-" + lanes);
        if (!Files.exists(file)) {
            try (BufferedWriter out = Files.newBufferedWriter(file)) {
                for (int i = 0; i < count; i++) {
                    out.write(body(i % lanes) + "\n");
                }
            }
        }
        return file;
    }

    /** An empty store, in place of the last one of that name. */
    Launcher fresh(String name) throws IOException {
        Scratch.delete(directory.resolve(name));
        return new Launcher(Files.createDirectory(directory.resolve(name)));
    }

    Launcher freshOfLastRelease(String name) throws IOException {
        Launcher outbox = fresh(name + "-" + LastRelease.NAME);
        outbox.command.set(0, LastRelease.launcher());
        return outbox;
    }

    /** Returns the seconds that it took. */
    double fill(Launcher outbox, int count, int lanes, Object... where) throws IOException {
        return time(
                "enqueue --lines",
                outbox,
                0,
                "enqueue",
                List.of(where),
                "--lines",
                "--json",
                "@" + lines(count, lanes),
                lanes > 1 ? List.of("--group-field", "group") : List.of());
    }

    /** Runs the runner, checks that the server got {@code requests}, and returns the seconds that it took. */
    double drain(Launcher outbox, int requests, int expectedCode, Object... flags) throws IOException {
        long before = nginx.requests();
        double seconds = time("run", outbox, expectedCode, "run", List.of(flags));
        if (nginx.requests() - before != requests) {
            throw new AssertionError("the server did not get " + requests + " requests");
        }
        return seconds;
    }

    double time(String label, Launcher outbox, int expectedCode, Object... arguments) throws IOException {
        Path report = directory.resolve("memory");
        ProcessBuilder builder = outbox.builder(arguments);
        builder.command(Driver.words("/usr/bin/time", "-q", "-f", "%M", "-o", report, builder.command()));
        double seconds = Timing.of(builder, expectedCode);
        peaks.note(label, outbox, Long.parseLong(Files.readString(report).strip()));
        return seconds;
    }

    /** A figure from /proc/PID/status, in kilobytes. */
    static long status(Process process, String field) throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/status")).stream()
                .filter(line -> line.startsWith(field + ":"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }
}
