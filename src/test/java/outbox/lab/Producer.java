package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Server;

/** An {@code enqueue} at work, whose printed ids count as acknowledgements however it ends. */
final class Producer {
    private final Programs.Daemon daemon;
    private final Receiver receiver;
    private final List<Long> offered = Collections.synchronizedList(new ArrayList<>());
    private final CompletableFuture<Void> printed;

    /** @param lines keep feeding it lines, rather than one body */
    Producer(Launcher outbox, Receiver receiver, String kind, String group, boolean lines) {
        this.receiver = receiver;
        String lane = kind + "/" + group;
        List<String> data = lines ? List.of("--lines", "--json", "@-") : List.of("--json", next(lane));
        daemon = Programs.start(outbox.builder("enqueue", "--kind", kind, "--group", group, data)
                .redirectError(ProcessBuilder.Redirect.DISCARD));
        printed = CompletableFuture.runAsync(this::readIds, Server::background);
        if (lines) {
            Server.background(() -> feed(lane));
        }
    }

    long pid() {
        return daemon.process().pid();
    }

    /** Says whether it was still alive. */
    boolean kill() {
        daemon.kill();
        printed.join();
        return daemon.exitCode() == 128 + 9;
    }

    private void readIds() {
        InputStream out = daemon.process().getInputStream();
        int ids = 0;
        try {
            for (int next = out.read(); next >= 0; next = out.read()) {
                if (next == '\n') {
                    receiver.acknowledge(offered.get(ids++));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private String next(String lane) {
        long number = receiver.next();
        offered.add(number);
        return Receiver.event(lane, number);
    }

    private void feed(String lane) {
        try (OutputStream in = daemon.process().getOutputStream()) {
            while (daemon.process().isAlive()) {
                in.write((next(lane) + "\n").getBytes(UTF_8));
                in.flush();
                Server.pause(Duration.ofMillis(2));
            }
        } catch (IOException killed) {
            // That is how it ends.
        }
    }
}
