package outbox.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import outbox.store.files.Folder;
import outbox.support.Launcher;
import outbox.support.Programs;
import outbox.support.Scratch;
import outbox.support.Server;

/**
 * A script that moves files into the queue and makes chains, until it is killed. It begins with the files that are left
 * over.
 */
final class Workflows {
    private final Launcher outbox;
    private final Receiver receiver;
    private final Path folder;
    private final Random random = new Random();
    private final CompletableFuture<Void> done;
    private Programs.Daemon current;
    private boolean killed;

    Workflows(Launcher outbox, Receiver receiver) {
        this.outbox = outbox;
        this.receiver = receiver;
        folder = folder(outbox);
        done = CompletableFuture.runAsync(this::work, Server::background);
    }

    /** Each counts as acknowledged from the moment that it is on the disk, since it must be there or in the queue. */
    static List<List<String>> movesLeft(Launcher outbox) {
        return Scratch.names(folder(outbox)).stream()
                .filter(name -> name.matches("(single|tus)-\\d+"))
                .map(name -> List.of(
                        "enqueue",
                        "--kind",
                        name.split("-", 2)[0],
                        "--group",
                        "files",
                        "-X",
                        "POST",
                        "--move",
                        "-T",
                        folder(outbox).resolve(name).toString()))
                .toList();
    }

    /** Says whether a command was at work. */
    boolean kill() {
        Programs.Daemon victim;
        synchronized (this) {
            killed = true;
            victim = current;
        }
        if (victim != null) {
            victim.kill();
        }
        done.join();
        return victim != null && victim.exitCode() == 128 + 9;
    }

    private static Path folder(Launcher outbox) {
        Path folder = outbox.directory.resolve("camera");
        folder.toFile().mkdir();
        return folder;
    }

    private void work() {
        try {
            while (movesLeft(outbox).stream().allMatch(move -> call(move) != null)
                    && (random.nextInt(3) == 0 ? chain() : record())) {
                Server.pause(Duration.ofMillis(1));
            }
        } catch (IOException | UncheckedIOException diskIsFullOrGone) {
            // The next round goes on.
        }
    }

    private boolean record() throws IOException {
        long number = receiver.next();
        boolean large = random.nextInt(3) == 0;
        Path draft = Files.writeString(
                folder.resolve("draft"),
                Receiver.event("file-" + number, number) + " ".repeat(random.nextInt(large ? 2_500_000 : 100_000)));
        Folder.sync(draft);
        Files.move(draft, folder.resolve((large ? "tus-" : "single-") + number));
        Folder.sync(folder);
        receiver.acknowledge(number);
        return true;
    }

    private boolean chain() {
        long first = receiver.next();
        String parent = call(List.of(
                "enqueue", "--kind", "single", "--group", "parents", "--json", Receiver.event("parents", first)));
        if (parent == null) {
            return false;
        }
        receiver.acknowledge(first);
        long second = receiver.next();
        String body =
                Receiver.event("followers", second).replace("}", ",\"parent\":" + first + ",\"bound\":\"{{n}}\"}");
        boolean stored = call(List.of(
                        "enqueue",
                        "--kind",
                        "single",
                        "--group",
                        "followers",
                        "--json",
                        body,
                        "--bind",
                        "n=" + parent + ":/n"))
                != null;
        if (stored) {
            receiver.acknowledge(second);
        }
        return stored;
    }

    /** The id that it printed; null if it printed none. */
    private String call(List<String> words) {
        Programs.Daemon started;
        synchronized (this) {
            if (killed) {
                return null;
            }
            started = Programs.start(outbox.builder(words).redirectError(ProcessBuilder.Redirect.DISCARD));
            current = started;
        }
        try {
            String id = new String(started.process().getInputStream().readAllBytes(), UTF_8);
            return id.endsWith("\n") ? id.strip() : null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
