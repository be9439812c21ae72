package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;
import outbox.support.TusMock;

/**
 * Has the real product write format-3.zip, a store with something in every table. Once the format is released, the
 * fixture must never be written again. It needs strace.
 */
public final class Format3Fixture {
    /** It takes the server's URL. The followed file is not in the fixture, so here its kind has no keys. */
    public static final String CONFIG = """
            [defaults]
            url = "%s"
            [kinds.plain]
            [kinds.kept]
            keep_delivered = "7d"
            [kinds.batched]
            batch = { size = 3 }
            [kinds.tus]
            upload = "tus"
            piece = "256KiB"
            [kinds.metered]
            budget = "1MiB/month"
            [kinds.followed]
            """;

    /** More than one commit tells of their parent. */
    public static final int FOLLOWERS = 210;

    private static final int KILLED = 137;

    private static final Path ZIP = Launcher.PROJECT.resolve("src/test/resources/outbox/store/format-3.zip");

    private final Launcher outbox;
    private final TusMock tus = new TusMock(body -> {});
    private volatile boolean hanging;

    private Format3Fixture(Launcher outbox) {
        this.outbox = outbox;
    }

    public static void main(String[] arguments) throws IOException {
        try (Scratch scratch = Scratch.create();
                Server server = new Server().start()) {
            Format3Fixture fixture = new Format3Fixture(new Launcher(scratch.path()));
            fixture.write(server.answer(fixture::answer).url());
            fixture.pack();
            System.out.println("Wrote " + ZIP);
        }
    }

    private Server.Reply answer(Server.Seen request) {
        String target = request.target();
        if (target.startsWith("/files")) {
            boolean isLaterPiece = request.method().equals("PATCH")
                    && !request.header("Upload-Offset").equals("0");
            return isLaterPiece ? Server.status(503) : tus.answer(request);
        }
        hanging |= target.equals("/hang");
        return switch (target) {
            case "/ok" -> Server.reply(200, "{\"id\":77}");
            case "/long" -> Server.reply(200, "{\"pad\":\"" + "x".repeat(10_000) + "\",\"id\":79}");
            case "/422" -> Server.reply(422, "no");
            case "/502" -> Server.status(502);
            case "/hang" -> Server.HANG;
            default -> Server.status(404);
        };
    }

    private void write(String url) throws IOException {
        Path log = Files.writeString(outbox.directory.resolve("app.log"), "first line\nsecond line\n");
        outbox.configure(CONFIG.formatted(url) + "follow = \"" + log + "\"\nwhen = [\"false\"]\n");
        history();
        troubles();
        unfinishedMove();
        outbox.call("pause", "--kind", "plain").ok();
        long parent = outbox.enqueue("/ok", "--kind", "plain", "-d", "parent");
        outbox.enqueue("/forms/{{id}}", "--kind", "plain", "--bind", "id=" + parent + ":/id", "-d", "follower");
        killedRunner();
        unfinishedDiscard();
    }

    private void history() {
        outbox.enqueue("/ok", "--kind", "plain", "--key", "given", "-d", "delivered");
        outbox.enqueue("/long", "--kind", "kept", "-d", "kept");
        outbox.enqueue("/422", "--kind", "plain", "-d", "rejected");
        long discarded = outbox.enqueue("/ok", "--kind", "plain", "--key", "gone", "-d", "discarded");
        outbox.call("discard", discarded).ok();
        outbox.call("run").expect(1);
    }

    private void troubles() throws IOException {
        outbox.enqueueLines(List.of("1", "2", "3"), "/502", "--kind", "batched", "--json");
        Path large = Files.writeString(outbox.directory.resolve("large"), "u".repeat(300_000));
        outbox.enqueue("/files", "--kind", "tus", "-T", large);
        outbox.call("run");
    }

    /** It dies between the commit and the removal of the file. */
    private void unfinishedMove() throws IOException {
        Path moved = Files.writeString(outbox.directory.resolve("moved"), "x".repeat(40_000));
        Launcher doomed = traced("-P", moved, "-e", "inject=?unlink,?unlinkat:signal=KILL");
        doomed.call("enqueue", "/moved", "--kind", "plain", "-T", moved, "--move")
                .expect(KILLED);
    }

    /** It has a request in flight, and has been told of a change. */
    private void killedRunner() {
        outbox.enqueue("/hang", "--kind", "metered", "-d", "flying");
        try (Programs.Daemon runner = outbox.start("run", "--watch", "--kind", "metered")) {
            Driver.until(() -> hanging);
            outbox.enqueue("/ok", "--kind", "metered", "-d", "behind");
            runner.kill();
        }
    }

    /** It dies at the sync of its first commit, before all the followers have heard. */
    private void unfinishedDiscard() {
        long parent = outbox.enqueue("/ok", "--kind", "plain", "-d", "lost parent");
        outbox.enqueueLines(Driver.numbers(FOLLOWERS), "/orphan", "--kind", "plain", "--after", parent);
        for (int nth = 1; outbox.call("show", parent).code() == 0; nth++) {
            traced("-e", "inject=fsync:signal=KILL:when=" + nth)
                    .call("discard", parent)
                    .expect(KILLED);
        }
    }

    private Launcher traced(Object... options) {
        Launcher launcher = new Launcher(outbox.directory);
        launcher.command.addAll(0, List.of("strace", "-f", "-qq", "-o", "/dev/null", List.of(options)));
        return launcher;
    }

    private void pack() throws IOException {
        String listing =
                outbox.call("list", "--state", "all", "--json", "--reveal").ok().out();

        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(ZIP))) {
            for (Path file : outbox.storedFiles()) {
                // The copy of the config is left out, since it names this run's port and files.
                if (!file.toString().endsWith(".gz")) {
                    add(zip, outbox.directory.relativize(file).toString(), Files.readAllBytes(file));
                }
            }
            add(zip, "list.jsonl", listing.getBytes(UTF_8));
            // After the store is copied, since an export first finishes the discard.
            add(zip, "export.jsonl", outbox.call("export").ok().stdout().bytes());
            add(zip, "left-at", Instant.now().toString().getBytes(UTF_8));
        }
    }

    private static void add(ZipOutputStream zip, String name, byte[] bytes) throws IOException {
        zip.putNextEntry(new ZipEntry(name));
        zip.write(bytes);
    }
}
