package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import outbox.body.Body;
import outbox.body.Gzip;
import outbox.store.files.Folder;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Server;

/** What a device does beside outbox in the torture: it logs to a file, fills a folder and calls the gateway. */
final class Feeders {
    private static final int LINES_TO_A_FILE = 150;

    private final Receiver receiver;
    private final Path logs;
    private final Path folder;
    private final int port = Programs.freePort();
    private final Random random = new Random();
    private volatile boolean running;

    private interface Feed {
        void once() throws IOException;
    }

    Feeders(Launcher outbox, Receiver receiver) throws IOException {
        this.receiver = receiver;
        logs = Files.createDirectory(outbox.directory.resolve("logs"));
        folder = Files.createDirectory(outbox.directory.resolve("spool"));
        outbox.configure(config() + gatewayConfig());
        // Files that were rotated before the first run are not read.
        Files.createFile(logs.resolve("app.log"));
        outbox.call("run").ok();
    }

    /** Without the gateway, which only a resident runner serves. */
    String config() {
        return receiver.config() + """
                [kinds.followed]
                follow = "%s/app.log"
                batch = { format = "lines", size = 7, interval = "20ms" }
                [kinds.spooled]
                spool = { path = "%s", settle = "1ms" }
                """.formatted(logs, folder);
    }

    /** Returns what stops them, and waits until they have no file open. */
    Runnable start() {
        running = true;
        CompletableFuture<Void> all = CompletableFuture.allOf(
                repeat(this::log, 3), repeat(this::savePicture, 20), repeat(this::callGateway, 3));
        return () -> {
            running = false;
            all.join();
        };
    }

    private String gatewayConfig() {
        return "[kinds.gateway]\ngateway = \"127.0.0.1:" + port + "\"\n";
    }

    private CompletableFuture<Void> repeat(Feed feed, int pauseMillis) {
        Runnable loop = () -> {
            while (running) {
                try {
                    feed.once();
                } catch (IOException noPowerNoRoomOrNobodyListens) {
                    Server.pause(Duration.ofMillis(20));
                }
                Server.pause(Duration.ofMillis(pauseMillis));
            }
        };
        return CompletableFuture.runAsync(loop, Server::background);
    }

    /** The line comes in two writes, and begins with a line end in case the last one was torn. */
    private void log() throws IOException {
        if (random.nextInt(LINES_TO_A_FILE) == 0) {
            rotate();
        }
        long number = receiver.next();
        byte[] line = ("\n" + Receiver.event("followed", number) + "\n").getBytes(UTF_8);
        int half = random.nextInt(line.length);
        try (FileOutputStream out = new FileOutputStream(logs.resolve("app.log").toFile(), true)) {
            out.write(line, 0, half);
            out.write(line, half, line.length - half);
            out.getFD().sync();
        }
        Folder.sync(logs);
        receiver.acknowledge(number);
    }

    /** As logrotate does with dateext: by create, by create and compress, or by copytruncate. */
    private void rotate() throws IOException {
        Path live = logs.resolve("app.log");
        Path old = logs.resolve("app.log-%010d".formatted(receiver.next()));
        // A line that a fault has torn is ended first, since outbox would park it as one that the rotation cut.
        Files.writeString(live, "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND, StandardOpenOption.SYNC);
        int mode = random.nextInt(3);
        if (mode == 0) {
            saveSynced(old, Body.of(Files.readAllBytes(live)));
            Files.write(live, new byte[0]);
            return;
        }
        Files.move(live, old);
        Files.createFile(live);
        if (mode == 1) {
            saveSynced(Path.of(old + ".gz"), Gzip.of(Body.of(Files.readAllBytes(old))));
            Files.delete(old);
        }
    }

    private void savePicture() throws IOException {
        long number = receiver.next();
        Path picture = folder.resolve("%010d.jpg".formatted(number));
        saveSynced(picture, Body.of(Receiver.event("spooled", number) + " ".repeat(random.nextInt(2) * 50_000)));
        receiver.acknowledge(number);
    }

    private static void saveSynced(Path file, Body content) throws IOException {
        Path part = file.resolveSibling(".part");
        try (FileOutputStream out = new FileOutputStream(part.toFile())) {
            content.writeTo(out);
            out.getFD().sync();
        }
        Files.move(part, file);
        Folder.sync(file.getParent());
    }

    private void callGateway() throws IOException {
        long number = receiver.next();
        String body = Receiver.event("gateway", number);
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            String head = "POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\nContent-Length: " + body.length();
            socket.getOutputStream().write((head + "\r\n\r\n" + body).getBytes(UTF_8));
            if (new String(socket.getInputStream().readAllBytes(), UTF_8).startsWith("HTTP/1.1 2")) {
                receiver.acknowledge(number);
            }
        }
    }
}
