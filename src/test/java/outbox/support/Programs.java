package outbox.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import outbox.body.Body;

/** Runs other programs. */
public final class Programs {
    /** A process that is ended, with its children, when this is closed. */
    public record Daemon(Process process) implements AutoCloseable {
        /** kill -9. Through the handle, which leaves what it had written readable. */
        public void kill() {
            List<ProcessHandle> children = process.descendants().toList();
            process.toHandle().destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
            exitCode();
        }

        /** Sends SIGTERM, and returns the exit code. */
        public int terminate() {
            process.toHandle().destroy();
            return exitCode();
        }

        public int exitCode() {
            return process.onExit().orTimeout(20, TimeUnit.MINUTES).join().exitValue();
        }

        @Override
        public void close() {
            kill();
        }
    }

    private Programs() {}

    public static Result run(Object... command) {
        return run(new ProcessBuilder(Driver.words(command)), InputStream.nullInputStream());
    }

    public static Result run(ProcessBuilder builder, InputStream stdin) {
        try (Daemon daemon = start(builder)) {
            Process process = daemon.process;
            Server.background(() -> {
                try (OutputStream out = process.getOutputStream()) {
                    stdin.transferTo(out);
                } catch (IOException closed) {
                    // It need not read its input.
                }
            });
            CompletableFuture<byte[]> out = readAll(process.getInputStream());
            CompletableFuture<byte[]> err = readAll(process.getErrorStream());
            return new Result(daemon.exitCode(), Body.of(out.join()), new String(err.join(), UTF_8));
        }
    }

    public static Daemon start(ProcessBuilder builder) {
        try {
            return new Daemon(builder.start());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a server, and returns once it accepts connections on this loopback port. */
    public static Daemon serve(int port, Object... command) {
        Daemon daemon = start(new ProcessBuilder(Driver.words(command))
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.DISCARD));
        Driver.until(() -> {
            if (!daemon.process.isAlive()) {
                throw new AssertionError(Driver.words(command) + " exited with " + daemon.exitCode());
            }
            try (Socket probe = new Socket(InetAddress.getLoopbackAddress(), port)) {
                return probe.isConnected();
            } catch (IOException notYet) {
                return false;
            }
        });
        return daemon;
    }

    public static int freePort() {
        try (Server unstarted = new Server()) {
            return unstarted.port();
        }
    }

    private static CompletableFuture<byte[]> readAll(InputStream in) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try {
                        return in.readAllBytes();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                Server::background);
    }
}
