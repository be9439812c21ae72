package outbox.service;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import outbox.util.Failure;
import outbox.util.Threads;

/** One of the system's programs, with the options that every call of it takes. */
record Tool(List<String> command, Map<String, String> environment) {
    /** Longer than systemd waits for a runner to stop. */
    private static final long PATIENCE_SECONDS = 60;

    /**
     * How a call ended. {@code out} has a character for each byte, so that text in any encoding can be written back
     * unchanged
     */
    record Answer(String call, int exit, String out, String err) {
        boolean ok() {
            return exit == 0;
        }

        String complaint() {
            String why = err.isEmpty()
                    ? "exit " + exit
                    : String.join(" ", err.lines().toList());
            return "`" + call + "` failed (" + why + ")";
        }

        void check() {
            if (!ok()) {
                throw Failure.config(complaint());
            }
        }
    }

    Tool with(String... options) {
        return new Tool(Stream.concat(command.stream(), Stream.of(options)).toList(), environment);
    }

    Answer call(String... arguments) {
        return feed("", arguments);
    }

    /** {@code input} has a character for each byte. */
    Answer feed(String input, String... arguments) {
        List<String> words = with(arguments).command();
        String call = String.join(" ", words);
        ProcessBuilder builder = new ProcessBuilder(words);
        builder.environment().clear();
        builder.environment().putAll(environment);
        try {
            Process process = builder.start();
            Future<byte[]> out = readInBackground(process.getInputStream());
            Future<byte[]> err = readInBackground(process.getErrorStream());
            Threads.start("tool-input", () -> write(input, process));
            if (!process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                process.toHandle().destroyForcibly();
                throw Failure.config("`" + call + "` did not end within " + PATIENCE_SECONDS + "s");
            }
            return new Answer(
                    call, process.exitValue(), new String(out.get(), ISO_8859_1), new String(err.get(), UTF_8).strip());
        } catch (IOException | ExecutionException e) {
            throw Failure.config("cannot run `" + call + "`: " + Failure.cause(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Failure.config("`" + call + "` was interrupted");
        }
    }

    private static Future<byte[]> readInBackground(InputStream stream) {
        FutureTask<byte[]> reading = new FutureTask<>(stream::readAllBytes);
        Threads.start("tool-output", reading);
        return reading;
    }

    private static void write(String input, Process process) {
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input.getBytes(ISO_8859_1));
        } catch (IOException closed) {
            // It ended without reading, and its exit code says why.
        }
    }
}
