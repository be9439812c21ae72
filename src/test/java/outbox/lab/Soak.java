package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import outbox.support.Driver;
import outbox.support.Launcher;
import outbox.support.LocalClient;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/**
 * Puts a million operations through one resident runner, and reports what it holds at the start and at the end: Soak
 * [ROUNDS]. All the while a program calls its gateway, and it follows a file that grows and is rotated.
 */
public final class Soak {
    private static final int ROUNDS = 50;
    private static final int SINGLE = 4800;
    private static final int BATCHED = 15_000;
    private static final int BY_SOCKET = 200;
    private static final String CONFIG = """
            [defaults]
            url = "%1$s"
            [kinds.single]
            [kinds.batched]
            batch = { size = 25, interval = "100ms" }
            [kinds.gateway]
            gateway = "127.0.0.1:%2$d"
            [kinds.followed]
            url = "%1$s/followed"
            follow = "%3$s"
            batch = { format = "lines", size = 25, interval = "100ms" }
            """;

    private interface Step {
        void take() throws IOException;
    }

    private final Launcher outbox;
    private final Path logFile;
    private final RotatingLog log;
    private final int gatewayPort = Programs.freePort();
    private final Series calls = new Series("the gateway");
    private final Series lines = new Series("the followed file");
    private final AtomicLong bulkArrived = new AtomicLong();
    private volatile boolean stopped;

    private Soak(Path directory) {
        outbox = new Launcher(directory);
        logFile = directory.resolve("app.log");
        log = new RotatingLog(logFile);
    }

    public static void main(String[] arguments) throws IOException {
        try (Scratch scratch = Scratch.create();
                Server server = new Server().forgetful().start()) {
            Soak soak = new Soak(scratch.path());
            soak.run(server.answer(soak::receive), arguments.length > 0 ? Integer.parseInt(arguments[0]) : ROUNDS);
        }
    }

    private void run(Server server, int rounds) throws IOException {
        Files.createFile(logFile);
        outbox.configure(CONFIG.formatted(server.url(), gatewayPort, logFile));
        ProcessBuilder command =
                outbox.builder("run", "--watch", "--listen", "--quiet").inheritIO();
        try (Programs.Daemon runner = Programs.start(command)) {
            Driver.until(() -> Files.exists(outbox.store.resolve("outbox.sock")) && isGatewayOpen());
            System.out.println(
                    "| Delivered | Resident memory | Open files | Threads | Database and WAL |\n|---|---|---|---|---|");
            List<CompletableFuture<Void>> producers = List.of(repeat(this::callGateway, 10), repeat(this::logLine, 2));
            for (int round = 1; round <= rounds; round++) {
                feed(round);
                // A producer ends early only if it has failed.
                producers.forEach(producer -> producer.getNow(null));
                calls.checkOrder();
                lines.checkOrder();
                if (round == 1 || round == rounds / 2 || round == rounds) {
                    report(runner.process());
                }
            }
            stopped = true;
            producers.forEach(CompletableFuture::join);
            checkAllArrived(rounds);
        } finally {
            stopped = true;
        }
    }

    private void feed(int round) throws IOException {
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
        Driver.until(() -> bulkArrived.get() >= bulkAfter(round));
    }

    private static long bulkAfter(int rounds) {
        return (long) rounds * (SINGLE + BATCHED + BY_SOCKET);
    }

    private CompletableFuture<Void> repeat(Step step, int pauseMillis) {
        Runnable loop = () -> {
            try {
                while (!stopped) {
                    step.take();
                    Server.pause(Duration.ofMillis(pauseMillis));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
        return CompletableFuture.runAsync(loop, Server::background);
    }

    /** It waits if need be, since a rotation that outran outbox would delete lines through no fault of outbox's. */
    private void logLine() throws IOException {
        if (lines.onTheWay() < RotatingLog.LINES_TO_A_FILE * RotatingLog.GENERATIONS / 2) {
            log.append(lines.next());
        }
    }

    /** The connection is kept alive. With a fixed length, Java never repeats a request. */
    private void callGateway() throws IOException {
        byte[] event = calls.next().getBytes(UTF_8);
        URI address = URI.create("http://127.0.0.1:" + gatewayPort + "/gateway");
        HttpURLConnection call = (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
        call.setDoOutput(true);
        call.setFixedLengthStreamingMode(event.length);
        call.getOutputStream().write(event);
        try (InputStream reply = call.getInputStream()) {
            reply.readAllBytes();
        }
    }

    private boolean isGatewayOpen() {
        try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), gatewayPort)) {
            return probe.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    private Server.Reply receive(Server.Seen request) {
        switch (request.target()) {
            case "/gateway" -> calls.receive(request.text());
            case "/followed" -> lines.receive(request.text());
            default ->
                bulkArrived.addAndGet(
                        request.text().chars().filter(c -> c == '{').count());
        }
        return Server.OK;
    }

    private void report(Process runner) throws IOException {
        // Long enough for it to tidy after the round.
        Server.pause(Duration.ofSeconds(2));
        System.out.printf(
                "| %,d | %.0f MB | %d | %d | %.1f MB |%n",
                outbox.count("delivered"),
                Workbench.status(runner, "VmRSS") * 1024 / 1e6,
                Scratch.names(Path.of("/proc/" + runner.pid() + "/fd")).size(),
                Workbench.status(runner, "Threads"),
                outbox.count("store_bytes") / 1e6);
    }

    private void checkAllArrived(int rounds) {
        // Several looks at the file, so that its last lines are stored, and any that would be read twice.
        Server.pause(Duration.ofSeconds(5));
        Driver.until(() -> outbox.count("pending") + outbox.count("in_flight") == 0);
        calls.checkComplete();
        lines.checkComplete();
        if (bulkArrived.get() != bulkAfter(rounds) || outbox.count("parked") > 0) {
            throw new AssertionError(bulkArrived + " of " + bulkAfter(rounds) + " arrived\n"
                    + outbox.call("status").all());
        }
        System.out.printf(
                "%n%,d calls of the gateway, and %,d lines through %,d rotations, arrived once each and in order.%n",
                calls.arrived(), lines.arrived(), log.rotations());
    }
}
