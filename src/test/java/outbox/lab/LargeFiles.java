package outbox.lab;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import outbox.support.Driver;
import outbox.support.FlakyLink;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Server;
import outbox.support.UploadServer;

/**
 * The parts of the benchmark that send a gigabyte to servers that we did not write. They need a build with -Poutside.
 */
final class LargeFiles {
    private static final int MEGABYTES = 1000;
    private static final int ROUNDS = 3;
    private static final long BYTES_PER_DROP = 50_000_000;

    private static final String LARGE_PIECES = "piece = \"16MiB\"\n";

    /** A row of the table, and the config that it is sent with. */
    private record Way(String label, String config) {}

    private final Workbench bench;
    private final Path file;
    private final Random random = new Random(1);

    LargeFiles(Workbench bench) {
        this.bench = bench;
        file = bench.directory.resolve("archive");
    }

    void pieces() throws IOException {
        try (UploadServer peer = start("tus")) {
            compare(peer, new Way("1 GB by tus, in pieces of 16 MiB", peer.config(peer.port()) + LARGE_PIECES));
        }
        try (UploadServer peer = start("s3")) {
            String config = peer.config(peer.port());
            compare(
                    peer,
                    new Way("1 GB by S3", config),
                    new Way("1 GB by S3, in pieces of 16 MiB", config + LARGE_PIECES));
        }
    }

    void otherWays() throws IOException {
        try (UploadServer peer = start("tus")) {
            compare(peer, new Way("1 GB by tus", peer.config(peer.port())));
        }
        try (UploadServer peer = start("s3")) {
            String config = peer.config(peer.port());

            compare(
                    peer,
                    new Way(
                            "1 GB by S3, with each part's SHA-256 signed",
                            config + "headers = { x-amz-content-sha256 = \"signed\" }\n"),
                    new Way("1 GB in one PUT to S3", config.replace("upload = \"s3\"", "")));
        }
    }

    void badLinks() throws IOException {
        for (String protocol : List.of("tus", "s3")) {
            try (UploadServer peer = start(protocol)) {
                overBadLink(peer);
            }
        }
    }

    private UploadServer start(String protocol) throws IOException {
        if (!Files.exists(file)) {
            byte[] block = new byte[1_000_000];
            try (OutputStream out = Files.newOutputStream(file)) {
                for (int i = 0; i < bench.size(MEGABYTES); i++) {
                    random.nextBytes(block);
                    out.write(block);
                }
            }
        }
        return UploadServer.start(protocol, bench.directory);
    }

    private void compare(UploadServer peer, Way... ways) throws IOException {
        List<Timing.Trial> trials = new ArrayList<>();
        for (Way way : ways) {
            trials.add(() -> clean(peer, way.config));
        }
        trials.add(() -> curl(peer));
        double[] seconds = Timing.medians(bench.rounds(ROUNDS), trials.toArray(Timing.Trial[]::new));
        for (int i = 0; i < ways.length; i++) {
            Table.row(ways[i].label, "%.2f s", seconds[i], "`curl -T`", seconds[ways.length]);
        }
    }

    private double curl(UploadServer peer) throws IOException {
        List<String> curl = List.of("curl", "-qfsS", "--noproxy", "*");
        String origin = "http://127.0.0.1:" + peer.port();
        List<String> flags = List.of(
                "--aws-sigv4",
                "aws:amz:eu-west-1:s3",
                "-u",
                UploadServer.KEY + ":" + UploadServer.SECRET,
                "-H",
                "x-amz-content-sha256: UNSIGNED-PAYLOAD",
                origin + "/bucket/");
        if (peer.protocol().equals("tus")) {
            List<String> tus = List.of("-H", "Tus-Resumable: 1.0.0");
            String path = Programs.run(
                            curl,
                            tus,
                            "-XPOST",
                            "-H",
                            "Upload-Length: " + Files.size(file),
                            "-w",
                            "%header{location}",
                            origin + "/files")
                    .ok()
                    .out();
            flags = Driver.words(
                    tus,
                    "-XPATCH",
                    "-H",
                    "Upload-Offset: 0",
                    "-H",
                    "Content-Type: application/offset+octet-stream",
                    origin + path);
        }
        double seconds = Timing.of(curl, "-T", file, flags);
        checkAndRemove(peer);
        return seconds;
    }

    private double clean(UploadServer peer, String config) throws IOException {
        double seconds = bench.time("run, 1 GB", filled(config), 0, "run");
        checkAndRemove(peer);
        return seconds;
    }

    private void overBadLink(UploadServer peer) throws IOException {
        try (FlakyLink link = new FlakyLink(peer.port(), BYTES_PER_DROP)) {
            Launcher outbox = filled(peer.config(link.port()) + "backoff = \"50ms\"\n");
            int kills = 0;
            for (boolean alive = true; alive; kills += alive ? 1 : 0) {
                try (Programs.Daemon runner = outbox.start("run", "--now", "--drain")) {
                    Server.pause(Duration.ofMillis(1000 + random.nextInt(4000)));
                    alive = runner.process().isAlive();
                    bench.peaks.note("run, 1 GB", outbox, alive ? Workbench.status(runner.process(), "VmHWM") : 0);
                }
                outbox.call("recover", "--force").ok();
            }
            System.out.printf(
                    "| 1 GB by %s, with %d drops and %d kills | %,d MB on the wire | counted by outbox, %,d MB | %.3f of the file |%n",
                    peer.protocol(),
                    link.drops(),
                    kills,
                    link.carried() / 1_000_000,
                    outbox.count("sent_bytes") / 1_000_000,
                    (double) link.carried() / (double) Files.size(file));
            checkAndRemove(peer);
        }
    }

    private Launcher filled(String config) throws IOException {
        Launcher outbox = bench.fresh("large");
        outbox.configure(config);
        bench.time(
                "enqueue -T, 1 GB",
                outbox,
                0,
                "enqueue",
                "--kind",
                "files",
                config.contains("\"tus\"") ? "" : "/archive",
                "-T",
                file);
        return outbox;
    }

    private void checkAndRemove(UploadServer peer) throws IOException {
        List<Path> stored = peer.files();
        if (stored.size() != 1 || Files.mismatch(stored.get(0), file) != -1) {
            throw new AssertionError("the server does not have exactly that file: " + stored);
        }
        Files.delete(stored.get(0));
        Programs.run("sync").ok();
    }
}
