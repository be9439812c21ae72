package outbox.lab;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.stream.IntStream;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.LocalClient;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/** Puts a million operations through one resident runner, and reports what it holds at the start and at the end. */
public final class Soak {
    private static final int ROUNDS = 50;
    private static final int SINGLE = 4800;
    private static final int BATCHED = 15_000;
    private static final int BY_SOCKET = 200;

    private Soak() {}

    public static void main(String[] arguments) throws IOException {
        try (Scratch scratch = Scratch.create();
                Server server = new Server().forgetful().start()) {
            Launcher outbox = new Launcher(scratch.path());
            outbox.configure("[defaults]\nurl = \"" + server.url()
                    + "\"\n[kinds.single]\n[kinds.batched]\nbatch = { size = 25, interval = \"100ms\" }\n");
            System.out.println(
                    "| Delivered | Resident memory | Open files | Threads | Database and WAL |\n|---|---|---|---|---|");
            try (Programs.Daemon runner = outbox.start("run", "--watch", "--listen")) {
                Driver.until(() -> Files.exists(outbox.store.resolve("outbox.sock")));
                for (int round = 1; round <= ROUNDS; round++) {
                    feed(outbox);
                    if (round == 1 || round == ROUNDS / 2 || round == ROUNDS) {
                        report(outbox, runner.process());
                    }
                }
            }
        }
    }

    private static void feed(Launcher outbox) throws IOException {
        outbox.enqueueLines(
                IntStream.range(0, SINGLE).mapToObj(i -> Workbench.body(i % 8)).toList(),
                "--kind",
                "single",
                "--json",
                "@-",
                "--group-field",
                "group");
        outbox.enqueueLines(Collections.nCopies(BATCHED, Workbench.body(0)), "--kind", "batched");
        for (int i = 0; i < BY_SOCKET; i++) {
            LocalClient.post(outbox.store, "/batched", Workbench.body(0));
        }
        Driver.until(() -> outbox.count("pending") == 0);
    }

    private static void report(Launcher outbox, Process runner) throws IOException {
        // Long enough for it to go idle and tidy.
        Server.pause(Duration.ofSeconds(2));
        System.out.printf(
                "| %,d | %.0f MB | %d | %d | %.1f MB |%n",
                outbox.count("delivered"),
                Workbench.status(runner, "VmRSS") * 1024 / 1e6,
                Scratch.names(Path.of("/proc/" + runner.pid() + "/fd")).size(),
                Workbench.status(runner, "Threads"),
                outbox.count("store_bytes") / 1e6);
    }
}
