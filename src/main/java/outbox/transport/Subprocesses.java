package outbox.transport;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import outbox.body.Body;
import outbox.util.Failure;
import outbox.util.Limits;
import outbox.util.Threads;

/** Runs commands from the config. One that hangs, floods its output or ignores its input cannot hang the caller. */
public final class Subprocesses {
    /**
     * How a command ended.
     *
     * @param exit null if it was killed: for taking too long, unless it was {@code aborted}
     * @param cut not even the callers who wait got all of the output
     * @param partial {@code out} is only the start of the output
     */
    record Result(@Nullable Integer exit, Body out, Body err, boolean cut, boolean partial, boolean aborted) {}

    /** How a piped command ended, and the start of its standard error. */
    public record Piped(int exit, Body err) {}

    /** A grandchild may hold the pipes open long after the command has ended. */
    private static final long OUTPUT_WAIT_MILLIS = 250;

    private final TransportContext context;
    private final Set<Process> running = ConcurrentHashMap.newKeySet();

    public Subprocesses(TransportContext context) {
        this.context = context;
    }

    /** For a command that gets no input, and whose output is short. */
    Result ask(List<String> command, Duration timeout) throws NotSent {
        return run(command, Map.of(), Body.EMPTY, unwatched(), timeout);
    }

    Result run(List<String> command, Map<String, String> variables, Body input, ReplyBuffer output, Duration timeout)
            throws NotSent {
        Process process = start(command, variables);
        running.add(process);
        try {
            Threads.start("child-pipe", () -> feed(process, input));
            Collector out = new Collector(process.getInputStream(), output);
            Collector err = new Collector(process.getErrorStream(), unwatched());
            boolean ended = process.waitFor(timeout.toMillis(), TimeUnit.MILLISECONDS) && running.contains(process);
            boolean aborted = !running.contains(process);
            if (!ended) {
                kill(process);
            }
            return new Result(
                    ended ? process.exitValue() : null,
                    out.collected(),
                    err.collected(),
                    output.isCut(),
                    output.hasOverflowed(),
                    aborted);
        } catch (InterruptedException e) {
            kill(process);
            Thread.currentThread().interrupt();
            return new Result(null, Body.EMPTY, Body.EMPTY, false, false, true);
        } finally {
            running.remove(process);
        }
    }

    /**
     * Runs a command as a shell runs one in a pipeline: for as long as it takes, with all that it prints going to
     * {@code output}.
     *
     * @throws IOException if it cannot be started, if {@link #killAll} ends it, or if {@code output} fails
     */
    public Piped pipe(List<String> command, Map<String, String> variables, Body input, OutputStream output)
            throws IOException {
        Process process;
        try {
            process = start(command, variables);
        } catch (NotSent e) {
            throw new IOException(e.getMessage(), e);
        }
        running.add(process);
        try {
            Threads.start("child-pipe", () -> feed(process, input));
            Collector err = new Collector(process.getErrorStream(), unwatched());
            FutureTask<Long> copy =
                    new FutureTask<>(() -> process.getInputStream().transferTo(output));
            Thread copier = Threads.start("child-pipe", copy);
            while (copier.isAlive()) {
                copier.join(OUTPUT_WAIT_MILLIS);
                if (!running.contains(process)) {
                    throw new IOException("the command was stopped");
                }
            }
            copy.get();
            return new Piped(process.waitFor(), err.collected());
        } catch (ExecutionException e) {
            kill(process);
            throw new IOException(requireNonNull(e.getCause()).getMessage(), e);
        } catch (InterruptedException e) {
            kill(process);
            Thread.currentThread().interrupt();
            throw new IOException("the command was stopped", e);
        } finally {
            running.remove(process);
        }
    }

    public void killAll() {
        for (Process process : List.copyOf(running)) {
            running.remove(process);
            kill(process);
        }
    }

    /** For a command that is to get exactly this environment. */
    public static ProcessBuilder builder(List<String> command, Path directory, Map<String, String> wanted) {
        ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
        Map<String, String> environment = builder.environment();
        environment.keySet().retainAll(wanted.keySet());
        wanted.forEach((name, value) -> {
            // An unchanged variable is left as the bytes that it came in.
            if (!value.equals(environment.get(name))) {
                environment.put(name, value);
            }
        });
        return builder;
    }

    /** For output that no caller waits for. */
    private static ReplyBuffer unwatched() {
        return new ReplyBuffer(List.of(), "", "", Limits.REPLY_BYTES);
    }

    private Process start(List<String> command, Map<String, String> variables) throws NotSent {
        ProcessBuilder builder = builder(command, context.directory(), context.environment());
        builder.environment().putAll(variables);
        try {
            return builder.start();
        } catch (IOException e) {
            throw new NotSent("cannot run " + command.get(0) + ": "
                    + Failure.cause(e).replaceFirst("(?s).*error(=|: )\\d+,? ", ""));
        }
    }

    private static void feed(Process process, Body input) {
        try (OutputStream stdin = process.getOutputStream()) {
            try (InputStream in = input.open()) {
                copyWhileTaken(in, stdin);
            } catch (IOException | UncheckedIOException | Failure unreadable) {
                // Merely closing its input would pass off part of a body as the whole.
                kill(process);
            }
        } catch (IOException e) {
            // It has stopped reading, or was killed.
        }
    }

    /** Throws only if {@code in} fails. A command need not read its input, since its exit code decides. */
    private static void copyWhileTaken(InputStream in, OutputStream stdin) throws IOException {
        for (byte[] piece = in.readNBytes(1 << 16); piece.length > 0; piece = in.readNBytes(1 << 16)) {
            try {
                stdin.write(piece);
            } catch (IOException notTaken) {
                return;
            }
        }
    }

    /** Through the handle, because Process.destroy would wait for a blocked write. */
    private static void kill(Process process) {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
    }

    /** Keeps the start of a stream, and reads the rest away. */
    private static final class Collector {
        private final ReplyBuffer kept;
        private final Thread thread;

        Collector(InputStream in, ReplyBuffer kept) {
            this.kept = kept;
            thread = Threads.start("child-pipe", () -> drain(in));
        }

        Body collected() throws InterruptedException {
            thread.join(OUTPUT_WAIT_MILLIS);
            kept.close();
            return kept.start();
        }

        private void drain(InputStream in) {
            byte[] buffer = new byte[8192];
            try (in) {
                for (int count; (count = in.read(buffer)) >= 0; ) {
                    kept.add(buffer, count);
                }
            } catch (IOException e) {
                // The command was killed; what came before is kept.
            }
        }
    }
}
